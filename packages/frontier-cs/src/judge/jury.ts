import { InfrastructureError, type Sandbox, type SandboxEnvironment, type SandboxSpec } from "@trialyard/core";
import type { Config } from "../algorithmic/config.js";
import type { SandboxPool } from "./sandbox-pool.js";

/** Where a problem's files lie, and what its config says. */
export type ProblemFiles = Config & { id: string; dir: string; testlib: string };

/** Where programs are built and run, and for how long. */
export interface Runtime {
  environment: SandboxEnvironment;
  signal: AbortSignal;
}

/** A problem that is ready for a program. */
export interface Jury extends Runtime {
  problem: ProblemFiles;
  /** The host folder of the built checker or interactor. */
  checkerDir: string;
  /** The checker's sandboxes. They serve the cases of one program, so that no output can affect another's score. */
  checkerSandboxes: SandboxPool;
}

export const MIB = 1024 ** 2;

/** Runs `work` in a fresh sandbox. */
export async function inSandbox<T>(
  { environment }: Runtime,
  spec: SandboxSpec,
  work: (sandbox: Sandbox) => Promise<T>,
): Promise<T> {
  const sandbox = await environment.open(spec);
  try {
    return await work(sandbox);
  } finally {
    await sandbox.close();
  }
}

/**
 * A fault of the problem's own. What its checker said may quote jury data, and an error's message can reach a training
 * client, so that goes in `checkerSaid`, which only `trialyard judge` prints.
 */
export function problemFault(problem: { id: string }, what: string, checkerSaid?: string): InfrastructureError {
  return new InfrastructureError("task", `problem ${problem.id}: ${what}`, checkerSaid ? { cause: checkerSaid } : {});
}
