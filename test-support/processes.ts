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
