import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

// Node cannot read a child's resource usage, so a small Python parent does.
const PARENT = `import json, os, subprocess, sys
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
os.write(3, json.dumps([os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, used.ru_maxrss]).encode())`;

/**
 * Runs a command, and fails unless it exits with 0. CPU time includes the children that it waited for.
 * @param {string[]} argv
 * @param {{ cwd?: string, env?: NodeJS.ProcessEnv }} [options]
 */
export async function measure(argv, options = {}) {
  const startedAt = performance.now();
  const child = spawn("/usr/bin/python3", ["-c", PARENT, ...argv], {
    ...options,
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const [stdout, stderr, report] = await Promise.all([...child.stdio.slice(1).map(text), once(child, "close")]);
  const [status, cpuSeconds, peakKiB] = report ? JSON.parse(report) : [];
  if (status !== 0) throw new Error(`${argv.join(" ")} exited with ${status}:\n${stderr.slice(-4000)}`);
  return {
    stdout,
    cpuSeconds,
    wallSeconds: (performance.now() - startedAt) / 1000,
    peakMegabytes: (peakKiB * 1024) / 1e6,
  };
}

/** The start of a command line that runs the built program. */
export const TRIALYARD = [process.execPath, fileURLToPath(new URL("../packages/cli/dist/bin.js", import.meta.url))];

/** The median wall time of some rounds of work, in milliseconds. */
export async function medianMs(rounds, work) {
  const times = [];
  for (let round = 0; round < rounds; round++) {
    const startedAt = performance.now();
    await work(round);
    times.push(performance.now() - startedAt);
  }
  return times.sort((a, b) => a - b)[rounds >> 1];
}
