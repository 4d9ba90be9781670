import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import type { TestCase } from "../algorithmic/config.js";
import { CORES } from "../track/cores.js";
import type { CaseResult, Judgement } from "../track/judgement.js";
import type { JudgeContext } from "../track/track.js";
import { buildChecker, buildProgram } from "./builds.js";
import { judgeDefaultCase, judgeInteractiveCase } from "./cases.js";
import { checkerSpec } from "./checker.js";
import { type Jury, type ProblemFiles, problemFault } from "./jury.js";
import { SandboxPool } from "./sandbox-pool.js";

/** Checks that a problem's files are all there, and builds its checker or interactor. */
export async function prepareJury(files: ProblemFiles, context: JudgeContext): Promise<Jury> {
  const problem = { ...files, cases: files.cases.map((testCase) => preferAnswerTwin(files.dir, testCase)) };
  const tests = problem.cases.flatMap(({ input, answer }) => [`testdata/${input}`, `testdata/${answer}`]);
  const missing = [problem.checker, ...tests].find(
    (name) => !statSync(join(problem.dir, name), { throwIfNoEntry: false })?.isFile(),
  );
  if (missing) throw problemFault(problem, `${missing} is missing; fetch the dataset again`);
  const { signal, progress, cacheDir } = context;
  const environment = await context.sandboxes.prepare({ tools: ["g++"] }, { signal, progress });
  const checkerDir = await buildChecker({ environment, signal, progress, cacheDir }, problem);
  const checkerSandboxes = new SandboxPool(environment, checkerSpec(checkerDir));
  return { problem, environment, signal, checkerDir, checkerSandboxes };
}

/** Compiles a program and runs it on every case. Its score is the plain mean of their ratios. */
export async function judgeProgram(
  files: ProblemFiles,
  source: string | Uint8Array,
  context: JudgeContext,
): Promise<Judgement> {
  const jury = await prepareJury(files, context);
  const zero = { score: 0, scoreUnbounded: 0, cases: [] };
  const bytes = Buffer.from(source);
  if (bytes.toString().trim() === "") return { ...zero, verdict: "no_submission" };
  const built = await buildProgram({ ...jury, cacheDir: context.cacheDir, progress: context.progress }, bytes);
  if ("errors" in built) return { ...zero, verdict: "compile_error", message: built.errors };

  const cases = await judgeCases(jury, built.output);
  const mean = (key: "ratio" | "ratioUnbounded"): number =>
    cases.reduce((sum, one) => sum + one[key], 0) / cases.length;
  const worst = cases.find(({ ratio }) => ratio === 0) ?? cases.find(({ ratio }) => ratio < 1);
  return { score: mean("ratio"), scoreUnbounded: mean("ratioUnbounded"), verdict: worst?.verdict ?? "accepted", cases };
}

/** After a fault no further case starts, and those under way finish, so that none outlives the call. */
async function judgeCases(jury: Jury, program: Uint8Array): Promise<CaseResult[]> {
  const judgeCase = jury.problem.interactive ? judgeInteractiveCase : judgeDefaultCase;
  const results: CaseResult[] = [];
  const faults: unknown[] = [];
  await pLimit(CORES).map(jury.problem.cases, async (testCase, index) => {
    try {
      if (faults.length === 0) results[index] = await judgeCase(jury, program, testCase);
    } catch (error) {
      faults.push(error);
    }
  });
  await jury.checkerSandboxes.close();
  if (faults.length > 0) throw faults[0];
  return results;
}

/** As officially, `1.ans` stands in for an answer that the config calls `1.out`. */
function preferAnswerTwin(dir: string, testCase: TestCase): TestCase {
  const answer = testCase.answer.replace(/\.out$/, ".ans");
  return existsSync(join(dir, "testdata", answer)) ? { ...testCase, answer } : testCase;
}
