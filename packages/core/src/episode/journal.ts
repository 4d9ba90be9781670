import type { Task } from "../contracts/benchmark.js";
import type { Json, JsonObject } from "../contracts/json.js";
import type { AssistantMessage, Message, ToolSpec } from "../contracts/message.js";
import type { Completion, Usage } from "../contracts/policy.js";
import type { EndReason, Result } from "../contracts/result.js";

/** The append-only history of one episode. */
export interface Journal {
  /** Everything so far. A `Session` opened on a journal that has events goes on from them. */
  readonly events: readonly JournalEvent[];
  /** Keeps events in the order of the calls. A failure stops the episode, and is not recorded as its result. */
  append(event: JournalEvent): void | Promise<void>;
}

/** One line of a journal. `at` is an ISO 8601 time. */
export type JournalEvent = JournalEntry & { at: string };

/** What happened. */
export type JournalEntry =
  /** Always first. */
  | { type: "open"; task: Task; epoch: number }
  /** An earlier attempt was cut off or errored, and another begins. Mending its data may have changed the task. */
  | { type: "resume"; task: Task }
  | { type: "start"; prompt: Message[]; tools: ToolSpec[] }
  | { type: "retry"; cause: string; waitMs: number }
  /** Written before the reply is acted on, so that it is paid for once. `call` counts from 1. */
  | ({ type: "completion"; call: number } & Completion)
  | {
      type: "step";
      /** A number stands for the message of that call's completion. */
      reply: AssistantMessage | number;
      messages: Message[];
      events?: Json[];
      end?: "terminated" | "truncated" | "time_limit";
      durationMs: number;
    }
  /** A replay answered otherwise than the journal has it. Turn 0 is the prompt. */
  | { type: "divergence"; turn: number; messages: Message[] }
  /** Recorded by the benchmark outside a turn. */
  | { type: "event"; data: Json }
  | { type: "end"; reason: EndReason; artifact: Json }
  | {
      type: "result";
      result: Result;
      /** The version of each scorer. */
      scorers?: Record<string, string>;
      /** As in the run's manifest, when the score was given. */
      scoringOptions?: JsonObject;
      /** Sums of the lines above, so that a viewer of thousands of episodes need not read them. */
      totals?: { usage: Usage; costUsd: number | null; retries: number; turns: number };
    };
