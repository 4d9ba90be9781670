import { readFile, realpath, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { errorMessage, InputError } from "@trialyard/core";
import { collectResults } from "./results-folder.js";
import { type RubricScore, type ScoreSubmissionOptions, scoreResults } from "./score-submission.js";

/** Scores a submission on disk. Its folder is the results folder: a phenotype path or link that leaves it is not followed. */
export async function scoreSubmissionFile({
  path,
  ...options
}: { path: string } & Omit<ScoreSubmissionOptions, "submission" | "phenotype">): Promise<RubricScore> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new InputError(`cannot read the submission ${path}: ${errorMessage(error)}`);
  });
  const folder = await realpath(dirname(path));
  const results = await collectResults(
    async () => bytes,
    async (name) => {
      const file = join(folder, name);
      const plain = (await realpath(file).catch(() => "")) === file && (await stat(file)).isFile();
      return plain ? readFile(file) : undefined;
    },
  );
  return scoreResults({ ...options, ...results });
}
