import { type Environment, openEnvironment } from "@trialyard/core";
import { toLimits } from "../../flags/benchmark.js";
import { configureBenchmarks } from "../../modules/configure.js";
import { loadSandboxes } from "../../modules/load.js";
import { StatusLine } from "../../terminal/status-line.js";
import type { EnvironmentFlags } from "./command.js";

/** Opens the environment that the flags describe, and closes it and its sandboxes after `use`. */
export async function withEnvironment(
  reference: string,
  flags: EnvironmentFlags & { training: boolean },
  use: (environment: Environment, status: StatusLine) => Promise<void>,
): Promise<void> {
  const { sandbox, ...option } = flags.option ?? {};
  const [benchmark] = await configureBenchmarks([reference], { ...flags, option });
  const [sandboxes, status] = [await loadSandboxes(flags.sandbox ?? sandbox?.toString()), new StatusLine()];
  const { agent, seed, prepareAhead } = flags;
  const logDir = flags.log === false ? undefined : flags.logDir;
  const environment = await openEnvironment({
    benchmark,
    sandboxes,
    logDir,
    agent,
    seed,
    prepareAhead,
    limits: toLimits(flags),
    progress: status.update,
  });
  try {
    await use(environment, status);
  } finally {
    await environment.close().finally(() => sandboxes.close());
    status.clear();
  }
}
