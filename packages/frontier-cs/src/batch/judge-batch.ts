import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { errorMessage, InputError } from "@trialyard/core";
import { stringify } from "csv-stringify/sync";
import pLimit from "p-limit";
import { indexProblems, loadIndexed } from "../track/catalog.js";
import { CORES } from "../track/cores.js";
import type { JudgeContext, Problem } from "../track/track.js";
import { judgeFile, type SolutionResult } from "./judge-solution.js";
import type { Pair } from "./pairs.js";

/** How far a score may lie from the expected one and still agree with it. */
const TOLERANCE = 0.005;
const COLUMNS = ["problem", "solution", "status", "score", "score_unbounded", "verdict"];

/** The result of one pair. `agrees` is set where a score was expected: whether it lies within 0.005 of that. */
export type PairResult = SolutionResult & Pick<Pair, "solution" | "expected"> & { agrees?: boolean };

/** What `judgeBatch` takes. */
export interface BatchOptions {
  dataDir: string;
  pairs: readonly Pair[];
  /** A CSV file to write. Rows keep the order of `pairs`, and an abort loses none that is finished. */
  out?: string;
  /** Called as each pair finishes. */
  onResult?(result: PairResult): void;
}

/** Judges many solutions on all cores. A fault spoils only its own pair. */
export async function judgeBatch(options: BatchOptions, context: JudgeContext): Promise<PairResult[]> {
  const { dataDir, pairs, out, onResult } = options;
  const index = await indexProblems(dataDir);
  const problems = new Map<string, Promise<Problem>>();
  const load = (id: string): Promise<Problem> => {
    const problem = problems.get(id) ?? loadIndexed(index, dataDir, id);
    problems.set(id, problem);
    return problem;
  };

  const file = out === undefined ? undefined : openResults(out);
  const write = (row: unknown[]): void => void (file !== undefined && writeFileSync(file, stringify([row])));
  const results: (PairResult | undefined)[] = [];
  let written = 0;
  // One more than the cores, so that a core has work while a pair waits for a sandbox or a lock.
  const limit = pLimit(CORES + 1);
  try {
    write(COLUMNS);
    const outcomes = await Promise.allSettled(
      pairs.map((pair, position) =>
        limit(async () => {
          context.signal.throwIfAborted();
          const result = compare(pair, await judgeFile(pair, load, context));
          results[position] = result;
          for (let next = results[written]; next; next = results[++written]) write(toRow(next));
          onResult?.(result);
          return result;
        }),
      ),
    );
    for (const result of results.slice(written)) if (result) write(toRow(result));
    return outcomes.map((outcome) => {
      if (outcome.status === "rejected") throw outcome.reason;
      return outcome.value;
    });
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function compare({ solution, expected }: Pair, result: SolutionResult): PairResult {
  if (expected === undefined) return { ...result, solution };
  const agrees = result.score !== null && Math.abs(result.score - expected) <= TOLERANCE + Number.EPSILON;
  return { ...result, solution, expected, agrees };
}

/** An error has no verdict, so that column gives its cause. */
function toRow(result: PairResult): unknown[] {
  const { problem, solution, status, score, scoreUnbounded } = result;
  const verdict = result.status === "scored" ? result.verdict : result.message.replace(/\s+/g, " ");
  const rounded = [score, scoreUnbounded].map((value) => value && Number(value.toPrecision(12)));
  return [problem, solution, status, ...rounded, verdict];
}

function openResults(path: string): number {
  try {
    mkdirSync(dirname(path), { recursive: true });
    return openSync(path, "w");
  } catch (error) {
    throw new InputError(`cannot write ${path}: ${errorMessage(error)}`, { cause: error });
  }
}
