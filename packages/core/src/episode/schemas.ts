import { z } from "zod";
import type { Task } from "../contracts/benchmark.js";
import type { Json, JsonObject } from "../contracts/json.js";
import type { Completion } from "../contracts/policy.js";
import type { JournalEvent } from "./journal.js";

// These schemas check what JSON.parse gave, so free-form values need no walk.
const json = z.custom<Json>();
export const jsonObject = z.custom<JsonObject>((value) => value instanceof Object && !Array.isArray(value));

const assistantMessage = z.object({
  role: z.literal("assistant"),
  text: z.string(),
  toolCalls: z.array(z.object({ id: z.string(), name: z.string(), arguments: json })).optional(),
  reasoning: z.string().optional(),
  interrupted: z.enum(["length", "filtered"]).optional(),
  providerData: json.optional(),
});

const messages = z.array(
  z.discriminatedUnion("role", [
    z.object({ role: z.literal("system"), text: z.string() }),
    z.object({ role: z.literal("user"), text: z.string() }),
    assistantMessage,
    z.object({
      role: z.literal("tool"),
      callId: z.string(),
      name: z.string(),
      text: z.string(),
      isError: z.boolean().optional(),
    }),
  ]),
);

const usage = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cacheReadTokens: z.number().optional(),
  cacheWriteTokens: z.number().optional(),
  reasoningTokens: z.number().optional(),
});

const completion = z.object({ message: assistantMessage, usage: usage.optional(), costUsd: z.number().optional() });

export const completionSchema: z.ZodType<Completion> = completion;

/** Loose, since each benchmark's tasks have fields of their own. */
export const taskSchema: z.ZodType<Task> = z.looseObject({
  id: z.string().min(1),
  cluster: z.string().optional(),
  tags: z.record(z.string(), z.string()).optional(),
});

const endReason = z.enum([
  "terminated",
  "truncated",
  "stopped",
  "message_limit",
  "token_limit",
  "time_limit",
  "cost_limit",
  "context_limit",
]);

const score = z.object({
  value: z.number(),
  components: z.record(z.string(), z.number()).optional(),
  details: json.optional(),
});

const result = z.discriminatedUnion("status", [
  z.object({ status: z.literal("scored"), scores: z.record(z.string(), score), headline: z.string(), end: endReason }),
  z.object({
    status: z.literal("errored"),
    boundary: z.enum(["model", "sandbox", "task", "harness"]),
    message: z.string(),
  }),
  z.object({ status: z.literal("skipped"), reason: z.string() }),
]);

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), at: z.string(), ...shape });

export const eventSchema: z.ZodType<JournalEvent> = z.discriminatedUnion("type", [
  event("open", { task: taskSchema, epoch: z.int().min(1) }),
  event("resume", { task: taskSchema }),
  event("start", {
    prompt: messages,
    tools: z.array(z.object({ name: z.string(), description: z.string(), parameters: jsonObject })),
  }),
  event("retry", { cause: z.string(), waitMs: z.number() }),
  event("completion", { call: z.int().min(1), ...completion.shape }),
  event("step", {
    reply: z.union([z.int(), assistantMessage]),
    messages,
    events: z.array(json).optional(),
    end: z.enum(["terminated", "truncated", "time_limit"]).optional(),
    durationMs: z.number(),
  }),
  event("divergence", { turn: z.int(), messages }),
  event("event", { data: json }),
  event("end", { reason: endReason, artifact: json }),
  event("result", {
    result,
    scorers: z.record(z.string(), z.string()).optional(),
    scoringOptions: jsonObject.optional(),
    totals: z.object({ usage, costUsd: z.number().nullable(), retries: z.int(), turns: z.int() }).optional(),
  }),
]);

/** The first fault that a schema found, in one line. */
export function firstIssue({ issues: [issue] }: z.ZodError): string {
  return issue.path.length > 0 ? `${issue.path.join(".")}: ${issue.message}` : issue.message;
}
