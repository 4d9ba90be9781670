import { z } from "zod";

const NUMBER = String.raw`[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?`;
const SPECIAL = "[-+]?(?:inf(?:inity)?|nan)";
const SCORE_LINE = new RegExp(`^(${NUMBER}|${SPECIAL})(?:\\s+(${NUMBER}|${SPECIAL}))?$`, "i");
/** Wrappers print this, or less, for a failure. */
const FAILURE_MARK = -10_000;
/** Some lines round to two decimals. */
const ROUNDING = 0.0051;

const value = z.number().optional().catch(undefined);
const resultSchema = z.object({
  score: value,
  combined_score: value,
  score_unbounded: value,
  summary: z.object({ mean_score: value, mean_score_unbounded: value }).optional().catch(undefined),
  error: z.unknown().optional(),
});

/** An evaluator's score on upstream's scale of 0 to 100, or why the solution failed. */
export type Reading = { line?: string } & ({ score: number; unbounded: number } | { failure: string });

/**
 * Reads the last line of stdout that is one or two numbers, and believes it only if the result file agrees. A solution
 * shares that stream, and some wrappers print a made-up score when the evaluator has died.
 */
export function readScore(
  stdout: string,
  resultFile: string | undefined,
  { leavesResult }: { leavesResult: boolean },
): Reading {
  const match = stdout
    .split(/[\r\n]/)
    .map((line) => SCORE_LINE.exec(line.trim()))
    .findLast(Boolean);
  if (!match) return { failure: "the evaluator printed no score" };
  const [line, printed, printedUnbounded] = [match[0].slice(0, 100), Number(match[1]), Number(match[2])];
  if (!Number.isFinite(printed) || printed <= FAILURE_MARK)
    return { line, failure: "the evaluator reported a failure" };
  const score = clamp(printed);
  const firstUsable = (...values: (number | undefined)[]): number =>
    values.find((one) => one !== undefined && Number.isFinite(one) && one > FAILURE_MARK) ?? printed;
  if (resultFile === undefined) {
    return leavesResult
      ? { line, failure: "the evaluator left no result file" }
      : { line, score, unbounded: firstUsable(printedUnbounded) };
  }
  const result = parseResult(resultFile);
  const stored = [result?.score, result?.combined_score, result?.summary?.mean_score];
  if (!stored.some((one) => one !== undefined && Math.abs(clamp(one) - score) <= ROUNDING)) {
    return { line, failure: "the printed score and the result file disagree" };
  }
  if (score === 0 && result?.error) return { line, failure: "the evaluator reported a failure" };
  return {
    line,
    score,
    unbounded: firstUsable(result?.score_unbounded, result?.summary?.mean_score_unbounded, printedUnbounded),
  };
}

function clamp(score: number): number {
  return Math.min(Math.max(score, 0), 100);
}

/** Python writes `NaN` and `Infinity` bare, which JSON does not allow. */
function parseResult(text: string): z.output<typeof resultSchema> | undefined {
  const strict = text.replace(/"(?:[^"\\]+|\\.)*"|(NaN|-?Infinity)/g, (token, bare) => (bare ? "null" : token));
  try {
    return resultSchema.parse(JSON.parse(strict));
  } catch {
    return undefined;
  }
}
