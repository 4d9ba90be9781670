import type { Completion } from "../contracts/policy.js";
import type { EndReason, Limits } from "../contracts/result.js";

/** Counts what an episode has used against its limits. */
export class Meter {
  private tokens = 0;
  private costUsd = 0;
  private workedMs = 0;

  constructor(private readonly limits: Limits) {}

  addCompletion({ usage, costUsd }: Completion): void {
    this.tokens += (usage?.inputTokens ?? 0) + (usage?.outputTokens ?? 0);
    this.costUsd += costUsd ?? 0;
  }

  addWork(durationMs: number): void {
    this.workedMs += durationMs;
  }

  get remainingMs(): number {
    return (this.limits.seconds ?? Number.POSITIVE_INFINITY) * 1000 - this.workedMs;
  }

  /** The limit that forbids another model call, if any. */
  reached(messageCount: number): EndReason | undefined {
    const { messages = Number.POSITIVE_INFINITY, tokens = Number.POSITIVE_INFINITY } = this.limits;
    if (this.remainingMs <= 0) return "time_limit";
    if (this.costUsd >= (this.limits.costUsd ?? Number.POSITIVE_INFINITY)) return "cost_limit";
    if (this.tokens >= tokens) return "token_limit";
    if (messageCount >= messages) return "message_limit";
    return undefined;
  }
}

/** A benchmark's limits with a run's on top. A limit that is undefined overrides nothing. */
export function combineLimits(defaults: Limits = {}, overrides: Limits = {}): Limits {
  const entries = [...Object.entries(defaults), ...Object.entries(overrides)];
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
