import { availableParallelism } from "node:os";
import type { ConfiguredBenchmark } from "../contracts/define-benchmark.js";
import { InputError } from "../contracts/errors.js";
import type { JsonObject } from "../contracts/json.js";
import type { EpisodeOutcome } from "../contracts/record.js";
import { Attempt } from "../episode/attempt.js";
import { toRecord } from "../episode/to-record.js";
import type { RunManifest } from "../store/manifest.js";
import { openRun } from "../store/run.js";
import { describeScorers, RunWriter } from "../store/run-writer.js";
import { sameJson } from "./incomparable.js";
import type { EvaluateOptions, RunSummary } from "./options.js";
import { forEachConcurrently } from "./pool.js";
import { labelRun, listProblems, summariseRun } from "./run-summary.js";
import { Tally } from "./tally.js";

/** Which run to score again, and how. */
export interface RescoreOptions
  extends Pick<
    EvaluateOptions,
    "scorers" | "sandboxes" | "cacheDir" | "maxEpisodes" | "signal" | "progress" | "onProgress"
  > {
  dir: string;
  /** The run's benchmark. Its version and options may differ from the run's, as after a fix to a scorer. */
  benchmark: ConfiguredBenchmark;
}

/** A run after re-scoring. Its `problems` include the episodes that could not be scored again. */
export interface RescoreSummary extends RunSummary {
  rescored: number;
  /** Episodes whose scoring failed this time. They keep an earlier score that was given in the same way. */
  failed: number;
  previousMean: number | null;
}

/** Scores a run's saved artifacts again, with no model. Earlier scores stay in the journals. */
export async function rescore(options: RescoreOptions): Promise<RescoreSummary> {
  const { benchmark, scorers = benchmark.scorers, cacheDir, progress } = options;
  const writer = await RunWriter.open(options.dir);
  try {
    const { manifest } = writer;
    if (manifest.benchmark.name !== benchmark.name) {
      throw new InputError(`${writer.dir} is a run of ${manifest.benchmark.name}, not of ${benchmark.name}`);
    }
    const changes = { scorers: describeScorers(scorers), ...describeOptions(manifest, benchmark) };
    const before = await openRun(writer.dir).outcomes();
    const previousMean = summariseRun(writer, before).mean;
    const sandboxes = options.sandboxes && writer.track(options.sandboxes);
    const tally = new Tally({ ...labelRun(writer), episodes: before.length }, before.length, options.onProgress);
    const failures: Pick<EpisodeOutcome, "task" | "result">[] = [];
    let rescored = 0;

    const width = options.maxEpisodes ?? availableParallelism();
    await forEachConcurrently(before, { width, signal: options.signal }, async ({ task, epoch }, signal) => {
      const journal = writer.journal(task.id, epoch);
      const { end, artifact = null } = toRecord(journal.events) ?? {};
      if (!end) return;
      const { seed } = manifest;
      const attempt = new Attempt({
        benchmark,
        scorers,
        task,
        epoch,
        seed,
        sandboxes,
        cacheDir,
        progress,
        journal,
        signal,
      });
      tally.begin();
      try {
        tally.end({ result: await attempt.score(end, artifact, changes.scoringOptions) });
        rescored++;
        // Only now, so that a scorer that never works leaves the run as it was.
        writer.update(changes);
      } catch (error) {
        if (!attempt.failure) throw error;
        failures.push({ task, result: attempt.failure });
        tally.end({ result: attempt.failure });
      } finally {
        attempt.dispose();
        journal.close();
      }
    });

    const after = await openRun(writer.dir).outcomes();
    const stillScored = new Set(after.filter(({ result }) => result?.status === "scored").map(({ task }) => task.id));
    const problems = listProblems([...after, ...failures.filter(({ task }) => stillScored.has(task.id))]);
    return { ...summariseRun(writer, after), problems, rescored, failed: failures.length, previousMean };
  } finally {
    writer.close();
  }
}

/** An option that only locates tasks, such as a moved folder, is updated. The others stay as they were played. */
function describeOptions(
  { benchmark: played }: RunManifest,
  { options = {}, selectionOptions = [] }: ConfiguredBenchmark,
): Pick<RunManifest, "benchmark" | "scoringOptions"> {
  const stored: JsonObject = JSON.parse(JSON.stringify(options));
  const changed = Object.entries(stored).filter(([name, value]) => !sameJson(value, played.options[name]));
  const selecting = changed.filter(([name]) => selectionOptions.includes(name));
  const scoring = changed.filter(([name]) => !selectionOptions.includes(name));
  return {
    benchmark: { ...played, options: { ...played.options, ...Object.fromEntries(selecting) } },
    scoringOptions: scoring.length > 0 ? Object.fromEntries(scoring) : undefined,
  };
}
