import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { type Job, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { Benchmark, Scorer } from "../contracts/benchmark.js";
import { errorMessage } from "../contracts/errors.js";
import type { JsonObject } from "../contracts/json.js";
import type { Policy } from "../contracts/policy.js";
import type { Result } from "../contracts/result.js";
import type { SandboxProvider } from "../contracts/sandbox.js";
import type { Solver } from "../contracts/solver.js";
import type { Journal, JournalEvent } from "../episode/journal.js";
import { Session } from "../episode/session.js";
import type { RunManifest } from "../store/manifest.js";
import { trackEnvironments } from "../store/run-writer.js";
import { connect, QUEUE_NAME, type QueueOptions, unlessAborted } from "./server.js";
import { type EpisodeTicket, isSettled, SharedJournal } from "./shared-journal.js";

/** What a worker plays a run's episodes with. */
export interface RunParts {
  benchmark: Benchmark;
  policy: Policy;
  solver?: Solver;
  scorers?: Scorer[];
}

/** How a worker works. */
export interface WorkerOptions extends QueueOptions {
  /** Builds a run's parts, with this machine's own keys and modules. An error becomes the episode's result. */
  resolve(manifest: RunManifest, hints: JsonObject): Promise<RunParts>;
  sandboxes?: SandboxProvider;
  /** Episodes at once. Default 10. */
  concurrency?: number;
  /** After this long without a sign of life, its episodes go to other workers. Default 15. */
  silenceSeconds?: number;
  cacheDir?: string;
  onResult?(episode: { manifest: RunManifest; taskId: string; epoch: number; result: Result }): void;
}

/** Plays episodes from a queue until `close`, which hands back those under way. */
export async function startWorker(options: WorkerOptions): Promise<{ close(): Promise<void> }> {
  const { concurrency = 10, silenceSeconds = 15 } = options;
  const redis = await connect(options);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const playing = new Set<Promise<unknown>>();
  const worker = new Worker<EpisodeTicket>(
    QUEUE_NAME,
    (job) => {
      const played = play(job, redis, options, closing.signal).finally(() => playing.delete(played));
      playing.add(played);
      return played;
    },
    {
      connection: redis,
      concurrency,
      lockDuration: Math.ceil(silenceSeconds * 1000),
      stalledInterval: Math.ceil((silenceSeconds * 1000) / 3),
      maxStalledCount: 1000,
    },
  ).on("error", () => {});
  await worker.waitUntilReady();
  return {
    async close() {
      const closed = worker.close(redis.status !== "ready");
      closing.abort(new Error("the worker is stopping"));
      await Promise.allSettled(playing);
      await unlessAborted(closed, AbortSignal.timeout(3000)).catch(() => worker.disconnect());
      redis.disconnect();
    },
  };
}

async function play(
  { id = "", data }: Job<EpisodeTicket>,
  redis: Redis,
  options: WorkerOptions,
  signal: AbortSignal,
): Promise<void> {
  const { manifest, task, epoch, known, hints } = data;
  const [shared, self] = [new SharedJournal(redis, id), randomUUID()];
  const events = await unlessAborted(shared.claim(self), signal);
  if (!events || isSettled(events, known)) return;
  const journal: Journal = {
    events,
    async append(event) {
      events.push(event);
      if (!(await unlessAborted(shared.extend(self, events, events.length - 1), signal)))
        throw new Error("another worker has taken this episode");
    },
  };

  const parts = await resolveChecked(options, manifest, hints).catch((error: unknown) => errorMessage(error));
  let result: Result;
  if (typeof parts === "string") {
    result = { status: "errored", boundary: "harness", message: `a worker cannot play this run: ${parts}` };
    const at = new Date().toISOString();
    const opening: JournalEvent = events.length > 0 ? { type: "resume", task, at } : { type: "open", task, epoch, at };
    for (const event of [opening, { type: "result", result, at } as const]) await journal.append(event);
  } else {
    const sandboxes =
      options.sandboxes &&
      trackEnvironments(options.sandboxes, (environment) => void shared.addEnvironment(environment).catch(() => {}));
    const { seed, limits } = manifest;
    result = await Session.play({
      ...parts,
      task,
      epoch,
      seed,
      limits,
      journal,
      sandboxes,
      signal,
      cacheDir: options.cacheDir,
    });
  }
  options.onResult?.({ manifest, taskId: task.id, epoch, result });
}

/** A worker of another release would give scores that do not belong beside the others. */
async function resolveChecked({ resolve }: WorkerOptions, manifest: RunManifest, hints: JsonObject): Promise<RunParts> {
  const parts = await resolve(manifest, hints);
  const list = (items: { name: string; version: string }[]): string =>
    items.map(({ name, version }) => `${name} ${version}`).join(", ");
  const [ours, theirs] = [
    list([parts.benchmark, ...(parts.scorers ?? parts.benchmark.scorers)]),
    list([manifest.benchmark, ...manifest.scorers]),
  ];
  if (ours !== theirs) throw new Error(`it has ${ours}, and the run has ${theirs}`);
  return parts;
}
