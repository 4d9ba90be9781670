export { type CheckBenchmarkOptions, checkBenchmark } from "./check-benchmark.js";
export { sandboxConformance } from "./sandbox-conformance.js";
export { type Script, type ScriptedReply, scriptedModel } from "./scripted-model.js";
export * from "./scripted-server.js";
