export { type BatchOptions, judgeBatch, type PairResult } from "./batch/judge-batch.js";
export { judgeSolution, type SolutionResult } from "./batch/judge-solution.js";
export { type Pair, readPairs } from "./batch/pairs.js";
export { demoDataDir } from "./demo.js";
export type { FrontierTask, Submission } from "./episode/task.js";
export { type ListedProblem, listProblems, loadProblem } from "./track/catalog.js";
export type { CaseResult, Judgement, Verdict } from "./track/judgement.js";
export type { JudgeContext, Problem } from "./track/track.js";
