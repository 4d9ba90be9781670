import { type CommandResult, clipOutput, InfrastructureError, type Sandbox } from "@trialyard/core";
import { inSandbox, MIB, type Runtime } from "./jury.js";
import { patiently } from "./patience.js";

/** The official flags. */
export const FLAGS = ["-O2", "-pipe", "-std=gnu++17"];

/** The name of the compiler's output in its sandbox. */
export const OUTPUT = "a.out";
export const MAX_OUTPUT_BYTES = 256 * MIB;

/** One run of g++. */
export interface Compilation<T> {
  name: string;
  source: Uint8Array;
  flags: string[];
  /** A host folder of headers, searched first. It is all that the compiler sees besides the source. */
  includeDir?: string;
  cpuMs: number;
  memoryBytes: number;
  /** Takes `OUTPUT` out of the sandbox. */
  collect(sandbox: Sandbox): Promise<T>;
}

/** Compiles one file in a fresh sandbox. */
export async function compile<T>(runtime: Runtime, job: Compilation<T>): Promise<{ output: T } | { errors: string }> {
  const mounts = job.includeDir ? [{ source: job.includeDir, target: "/include" }] : [];
  const argv = ["g++", ...job.flags, ...mounts.flatMap(({ target }) => ["-I", target]), job.name, "-o", OUTPUT];
  const { outcome } = await patiently(runtime, 1, (stretch) =>
    inSandbox(runtime, { mounts }, async (sandbox) => {
      await sandbox.writeFile(job.name, job.source);
      const { cpuMs, memoryBytes } = job;
      const limits = { cpuMs, wallMs: 2 * cpuMs * stretch, memoryBytes, fileBytes: MAX_OUTPUT_BYTES };
      const run = await sandbox.run({ argv, limits, signal: runtime.signal });
      const succeeded = run.exitCode === 0 && !run.exceeded;
      return { runs: [run], outcome: succeeded ? { output: await job.collect(sandbox) } : { errors: errorsOf(run) } };
    }),
  );
  return outcome;
}

function errorsOf(run: CommandResult): string {
  const said = clipOutput(run.stderr, 4096).trim();
  if (run.exceeded) return `the compiler passed its ${run.exceeded} limit\n${said}`.trim();
  // g++ itself exits with 1 for any source, however bad.
  if (run.exitCode === 126 || run.exitCode === 127 || run.signal === "SIGKILL") {
    throw new InfrastructureError("sandbox", `g++ did not run (${run.signal ?? `exit code ${run.exitCode}`}): ${said}`);
  }
  return said;
}
