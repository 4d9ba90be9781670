import type { Benchmark } from "./benchmark.js";
import { InputError } from "./errors.js";

/** Refuses a definition where a benchmark belongs, which is easy to mix up without types. */
export function requireCreated(benchmark: Benchmark): void {
  if ("optionNames" in benchmark && "create" in benchmark) {
    throw new InputError("this is a benchmark's definition; pass what its create(options) gives");
  }
}
