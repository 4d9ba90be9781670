import { readdirSync, readFileSync } from "node:fs";

/** The ids of the processes whose command line holds this text. Arguments are separated by NULs. */
export function processesNaming(text: string): string[] {
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(text);
    } catch {
      return false;
    }
  });
}

/** The fields of /proc/PID/stat that follow the name, or none if the process is gone. */
function status(pid: string): string[] {
  try {
    return readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)!.split(" ");
  } catch {
    return [];
  }
}

export function isRunning(pid: string): boolean {
  return !["Z", undefined].includes(status(pid)[0]);
}

export function descendantsOf(root: number): string[] {
  const parents = readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid))
    .map((pid) => [pid, status(pid)[1]]);
  const found = [String(root)];
  for (const ancestor of found) found.push(...parents.filter(([, parent]) => parent === ancestor).map(([pid]) => pid));
  return found.slice(1);
}
