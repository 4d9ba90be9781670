import type { Benchmark } from "../contracts/benchmark.js";
import { InputError } from "../contracts/errors.js";
import type { Model } from "../contracts/policy.js";

/** One of a benchmark's baselines, by a name such as `baseline/analyst`. */
export function baselineModel(benchmark: Benchmark, name: string): Model {
  const baselines = Object.entries(benchmark.baselines ?? {}).map(([key, policy]) => ({
    name: `baseline/${key}`,
    policy,
    priced: true,
  }));
  const found = baselines.find((baseline) => baseline.name === name);
  if (found) return found;
  const known = baselines.map((baseline) => baseline.name).join(", ") || "none";
  throw new InputError(`${benchmark.name} has no baseline ${name}; it has ${known}`);
}
