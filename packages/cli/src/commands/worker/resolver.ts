import {
  type BenchmarkDefinition,
  baselineModel,
  type ConfiguredBenchmark,
  type Model,
  type RunManifest,
} from "@trialyard/core";
import type { WorkerOptions } from "@trialyard/core/queue";
import { BUILT_IN } from "../../modules/built-in.js";
import { loadDefinition, loadScorer, loadSolver } from "../../modules/load.js";
import type { WorkerFlags } from "./command.js";

/** Matches runs with modules by name, since paths differ between machines. Nothing that a job names is imported. */
export async function createResolver(
  modules: string[],
  flags: WorkerFlags,
  onWarning: (message: string) => void,
): Promise<WorkerOptions["resolve"]> {
  const definitions = await Promise.all(modules.map(loadDefinition));
  const solvers = await Promise.all((flags.solver ?? []).map(loadSolver));
  const scorers = await Promise.all((flags.scorer ?? []).map(loadScorer));
  // Episodes share a model, and so its limit on connections.
  const models = new Map<string, Promise<Model>>();

  async function connectModel(
    { name, settings }: RunManifest["model"],
    hints: { baseUrl?: string; maxRetries?: number },
  ): Promise<Model> {
    const { createModel } = await import("@trialyard/core/models");
    // A job may say where a local model is, but not where a provider's key is sent.
    const baseUrl = flags.modelBaseUrl ?? (name.startsWith("openai-compatible/") ? hints.baseUrl : undefined);
    const { temperature, topP, maxTokens, reasoningEffort, providerOptions } = settings as Partial<
      Parameters<typeof createModel>[0]
    >;
    const options = {
      name,
      baseUrl,
      temperature,
      topP,
      maxTokens,
      reasoningEffort,
      providerOptions,
      maxRetries: hints.maxRetries,
    };
    const key = JSON.stringify(options);
    const model =
      models.get(key) ??
      createModel({ ...options, maxConnections: flags.maxConnections ?? flags.maxSandboxes, onWarning });
    models.set(key, model);
    return model;
  }

  return async (manifest, hints) => {
    const benchmark = await findBenchmark(definitions, manifest.benchmark);
    const { policy } = manifest.model.name.startsWith("baseline/")
      ? baselineModel(benchmark, manifest.model.name)
      : await connectModel(manifest.model, hints);
    const own = manifest.scorers.some(({ module }) => module);
    return {
      benchmark,
      policy,
      solver: manifest.solver && findNamed(solvers, manifest.solver.name, "solver"),
      scorers: own ? manifest.scorers.map(({ name }) => findNamed(scorers, name, "scorer")) : undefined,
    };
  };
}

async function findBenchmark(
  definitions: BenchmarkDefinition[],
  { name, module, options }: RunManifest["benchmark"],
): Promise<ConfiguredBenchmark> {
  if (!module && BUILT_IN.has(name)) return (await loadDefinition(name)).create(options);
  for (const definition of definitions) {
    try {
      const benchmark = definition.create(options);
      if (benchmark.name === name) return benchmark;
    } catch {
      // These are another benchmark's options.
    }
  }
  throw new Error(`name the module of the benchmark ${name} on its command line`);
}

function findNamed<T extends { name: string }>(accepted: T[], name: string, kind: string): T {
  const found = accepted.find((one) => one.name === name);
  if (!found) throw new Error(`name the module of the ${kind} ${name} with --${kind}`);
  return found;
}
