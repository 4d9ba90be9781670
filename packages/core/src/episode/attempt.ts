import { setMaxListeners } from "node:events";
import { defaultCacheDir } from "../cache/cache-dir.js";
import type { Benchmark, Context, Scorer, Task } from "../contracts/benchmark.js";
import { errorMessage, InfrastructureError, SkipError } from "../contracts/errors.js";
import type { Json, JsonObject } from "../contracts/json.js";
import type { Boundary, EndReason, Limits, Result, Score } from "../contracts/result.js";
import type { SandboxProvider } from "../contracts/sandbox.js";
import { deriveSeed } from "../random/derive-seed.js";
import type { Journal, JournalEntry } from "./journal.js";
import { versionsOf } from "./scoring.js";
import { toRecord } from "./to-record.js";

/** What to play, and where. */
export interface SessionOptions {
  benchmark: Benchmark;
  task: Task;
  /** Counts from 1, which is the default. */
  epoch?: number;
  /** The run's seed, from which the episode's derives. Default 0. */
  seed?: number;
  /** In place of the one that derives from `seed`, the task and the epoch. */
  episodeSeed?: number;
  /** Needed by any benchmark that runs code. */
  sandboxes?: SandboxProvider;
  /** Each one overrides the benchmark's. */
  limits?: Limits;
  /** In place of the benchmark's. */
  scorers?: Scorer[];
  /** Without one, nothing is stored. */
  journal?: Journal;
  cacheDir?: string;
  /** Cancels the episode, which stays unfinished. */
  signal?: AbortSignal;
  progress?(message: string): void;
}

/** A result with a score. */
export type ScoredResult = Extract<Result, { status: "scored" }>;

export const NO_SANDBOXES: SandboxProvider = {
  async prepare() {
    throw new InfrastructureError(
      "sandbox",
      "this benchmark runs code: pass `sandboxes`, such as createSandboxProvider() from @trialyard/sandbox",
    );
  },
  async close() {},
};

/** One try at an episode. It writes the journal, and keeps faults apart from scores and from cancellation. */
export class Attempt {
  readonly context: Context;
  /** The errored or skipped result, after a fault. */
  failure: Result | undefined;
  /** Set during a turn, to collect what the benchmark records. */
  turnEvents: Json[] | undefined;
  private fault: unknown;
  private journalBroken = false;
  private readonly controller = new AbortController();
  private readonly forwardAbort = (): void => this.controller.abort(this.options.signal?.reason);

  constructor(private readonly options: SessionOptions) {
    // AbortSignal.any would keep every episode's signal alive for as long as the run's.
    if (options.signal?.aborted) this.forwardAbort();
    options.signal?.addEventListener("abort", this.forwardAbort);
    setMaxListeners(0, this.controller.signal);
    this.context = {
      sandboxes: options.sandboxes ?? NO_SANDBOXES,
      cacheDir: options.cacheDir ?? defaultCacheDir(),
      seed: options.episodeSeed ?? deriveSeed(options.seed ?? 0, options.task.id, options.epoch ?? 1),
      signal: this.controller.signal,
      progress: (message) => options.progress?.(message),
      record: (data) => (this.turnEvents ? void this.turnEvents.push(data) : this.note({ type: "event", data })),
    };
  }

  async write(entry: JournalEntry): Promise<void> {
    if (this.journalBroken) this.context.signal.throwIfAborted();
    try {
      await this.options.journal?.append({ ...entry, at: new Date().toISOString() });
    } catch (error) {
      this.journalBroken = true;
      this.controller.abort(error);
      throw error;
    }
  }

  /** Writes without waiting. A failure surfaces through the signal. */
  note(entry: JournalEntry): void {
    this.write(entry).catch(() => {});
  }

  /** Runs work whose errors become the episode's result. After one, nothing more runs, even if a solver caught it. */
  async guard<T>(boundary: Boundary, work: () => Promise<T>): Promise<T> {
    this.context.signal.throwIfAborted();
    if (this.failure) throw this.fault;
    try {
      const value = await work();
      // Ctrl-C also kills programs, and what they gave then must not pass for the agent's doing.
      this.context.signal.throwIfAborted();
      return value;
    } catch (error) {
      this.context.signal.throwIfAborted();
      if (!this.failure) await this.fail(boundary, error);
      throw this.fault;
    }
  }

  /** Scores an artifact with every scorer, and records the result. */
  async score(end: EndReason, artifact: Json, scoringOptions?: JsonObject): Promise<ScoredResult> {
    const { task, benchmark, scorers = benchmark.scorers } = this.options;
    const result = await this.guard("task", async (): Promise<ScoredResult> => {
      const scores: Record<string, Score> = {};
      for (const scorer of scorers) {
        scores[scorer.name] = checked(scorer, await scorer.score(task, artifact, this.context));
      }
      return { status: "scored", scores, headline: scorers[0].name, end };
    });
    const record = toRecord(this.options.journal?.events ?? []);
    const totals = record && {
      usage: record.usage,
      costUsd: record.costUsd,
      retries: record.retries,
      turns: record.turns.length,
    };
    await this.write({ type: "result", result, scorers: versionsOf(scorers), scoringOptions, totals });
    return result;
  }

  /** Stops whatever still runs. */
  dispose(): void {
    this.options.signal?.removeEventListener("abort", this.forwardAbort);
    this.controller.abort(CLOSED);
  }

  private async fail(boundary: Boundary, error: unknown): Promise<void> {
    if (error instanceof SkipError) {
      this.fault = error;
      this.failure = { status: "skipped", reason: error.message };
    } else {
      const fault =
        error instanceof InfrastructureError
          ? error
          : new InfrastructureError(boundary, describeFault(error), { cause: error });
      this.fault = fault;
      this.failure = { status: "errored", boundary: fault.boundary, message: fault.message };
    }
    await this.write({ type: "result", result: this.failure }).catch((journalFault: unknown) => {
      this.failure = undefined;
      throw journalFault;
    });
  }
}

const CLOSED = new Error("the episode is closed");

/** A bug's message says little without its place, and the stack is not stored. */
function describeFault(error: unknown): string {
  const isBug = error instanceof TypeError || error instanceof ReferenceError;
  const frame = isBug ? /^\s+(at (?!.*\bnode:).*:\d+:\d+\)?)$/m.exec(error.stack ?? "")?.[1] : undefined;
  return frame ? `${errorMessage(error)}, ${frame}` : errorMessage(error);
}

/** JSON would store NaN as null, and a mean would swallow it. */
function checked(scorer: Scorer, score: Score): Score {
  const numbers = { value: score?.value, ...score?.components };
  for (const [name, value] of Object.entries(numbers)) {
    if (!Number.isFinite(value))
      throw new Error(`scorer ${scorer.name} gave ${value} for ${name}, not a finite number`);
  }
  return score;
}
