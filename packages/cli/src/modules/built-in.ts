import type { BenchmarkDefinition } from "@trialyard/core";

/** The benchmarks that need no module named. Each is imported only when it is used. */
export const BUILT_IN: ReadonlyMap<string, () => Promise<BenchmarkDefinition>> = new Map([]);
