export { type Script, type ScriptedReply, scriptedModel } from "./scripted-model.js";
export * from "./scripted-server.js";
export { type CheckBenchmarkOptions, checkBenchmark } from "./check-benchmark.js";
