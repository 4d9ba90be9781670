export { type CheckBenchmarkOptions, checkBenchmark } from "./check-benchmark.js";
export { type Script, type ScriptedReply, scriptedModel } from "./scripted-model.js";
export * from "./scripted-server.js";
