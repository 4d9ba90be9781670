import { execFileSync, spawnSync } from "node:child_process";

/** The files that match these git pathspecs and are not ignored. */
export function projectFiles(...patterns) {
  const listing = execFileSync("git", ["ls-files", "-co", "--exclude-standard", ...patterns], { encoding: "utf8" });
  return listing.split("\n").filter(Boolean);
}

/** Runs every command, so that one failure does not hide the next, and fails if any did. */
export function runAll(commands) {
  for (const [program, ...args] of commands) {
    if (spawnSync(program, args, { stdio: "inherit" }).status === 0) continue;
    console.error(`Failed: ${[program, ...args].join(" ")}`);
    process.exitCode = 1;
  }
}
