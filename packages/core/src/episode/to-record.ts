import type { AssistantMessage } from "../contracts/message.js";
import type { Completion, Usage } from "../contracts/policy.js";
import type { EpisodeOutcome, EpisodeRecord } from "../contracts/record.js";
import type { JournalEvent } from "./journal.js";
import { isOutdated, type Scoring } from "./scoring.js";

/** Folds a journal's events into a record, in which only a score by `scoring` stands. Gives undefined for an empty journal. */
export function toRecord(events: readonly JournalEvent[], scoring?: Scoring): EpisodeRecord | undefined {
  const [first] = events;
  if (first?.type !== "open") return undefined;
  const completions = new Map<number, Completion>();
  const record: EpisodeRecord = {
    task: first.task,
    epoch: first.epoch,
    startedAt: first.at,
    updatedAt: events[events.length - 1].at,
    prompt: [],
    tools: [],
    turns: [],
    events: [],
    results: [],
    retries: 0,
    ...totalSpending([]),
  };
  let sinceLastTurn: Completion[] = [];
  for (const event of events) {
    switch (event.type) {
      case "resume":
        record.task = event.task;
        if (record.result?.status !== "scored") record.result = undefined;
        break;
      case "start":
        record.prompt = event.prompt;
        record.tools = event.tools;
        break;
      case "retry":
        record.retries++;
        break;
      case "completion":
        completions.set(event.call, event);
        sinceLastTurn.push(event);
        break;
      case "step": {
        const { usage, costUsd } = totalSpending(sinceLastTurn);
        record.turns.push({
          reply: replyOf(event.reply, completions),
          messages: event.messages,
          events: event.events ?? [],
          durationMs: event.durationMs,
          ...(sinceLastTurn.some((completion) => completion.usage) && { usage, costUsd: costUsd ?? undefined }),
        });
        sinceLastTurn = [];
        break;
      }
      case "divergence":
        if (record.turns[event.turn - 1]) record.turns[event.turn - 1].replayed = event.messages;
        break;
      case "event":
        record.events.push(event.data);
        break;
      case "end":
        record.end = event.reason;
        record.artifact = event.artifact;
        break;
      case "result":
        record.results.push(event.result);
        // A re-scoring that fails leaves the earlier score standing.
        if (record.result?.status !== "scored") record.result = undefined;
        if (!isOutdated(event, scoring) && (event.result.status === "scored" || !record.result))
          record.result = event.result;
        break;
    }
  }
  return Object.assign(record, totalSpending([...completions.values()]));
}

/** The reply that a step holds, or refers to. */
export function replyOf(reply: AssistantMessage | number, completions: Map<number, Completion>): AssistantMessage {
  const message = typeof reply === "number" ? completions.get(reply)?.message : reply;
  if (!message) throw new Error(`a turn refers to model call ${reply}, which the journal lacks`);
  return message;
}

/** Drops the conversation and the scores' details, so that a large run's outcomes fit in memory. */
export function toOutcome({ task, epoch, result, usage, costUsd, retries }: EpisodeOutcome): EpisodeOutcome {
  if (result?.status !== "scored") return { task, epoch, result, usage, costUsd, retries };
  const scores = Object.entries(result.scores).map(([name, { value, components }]) => [name, { value, components }]);
  return { task, epoch, result: { ...result, scores: Object.fromEntries(scores) }, usage, costUsd, retries };
}

/** Adds up tokens and cost. Tokens without a price make the cost unknown; a reply without tokens is free. */
export function totalSpending(items: Iterable<{ usage?: Usage; costUsd?: number | null }>): {
  usage: Usage;
  costUsd: number | null;
} {
  const usage: Usage = { inputTokens: 0, outputTokens: 0 };
  let costUsd: number | null = 0;
  for (const item of items) {
    for (const [kind, count] of Object.entries(item.usage ?? {}) as [keyof Usage, number | undefined][]) {
      if (count) usage[kind] = (usage[kind] ?? 0) + count;
    }
    if (item.usage && typeof item.costUsd !== "number") costUsd = null;
    if (costUsd !== null) costUsd += item.costUsd ?? 0;
  }
  return { usage, costUsd };
}
