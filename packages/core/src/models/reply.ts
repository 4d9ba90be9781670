import { randomUUID } from "node:crypto";
import type { LanguageModelV3GenerateResult, LanguageModelV3ToolCall, LanguageModelV3Usage } from "@ai-sdk/provider";
import type { Json } from "../contracts/json.js";
import type { AssistantMessage, ToolCall } from "../contracts/message.js";
import type { Usage } from "../contracts/policy.js";

/**
 * One part of a reply as `providerData` keeps it: its place in the order, and what the provider attached to it.
 * Its words stay in the message, so `length` says how much of the message's text or reasoning is this part's.
 */
export type PartLayout = {
  type: "text" | "reasoning" | "tool-call";
  length?: number;
  metadata?: Record<string, Record<string, Json>>;
};

/** Our message for the SDK's result. */
export function toReply({ content, finishReason }: LanguageModelV3GenerateResult): AssistantMessage {
  const words = { text: "", reasoning: "" };
  const toolCalls: ToolCall[] = [];
  const parts: PartLayout[] = [];
  for (const part of content) {
    const metadata = part.providerMetadata as PartLayout["metadata"];
    if (part.type === "text" || part.type === "reasoning") {
      words[part.type] += part.text;
      parts.push({ type: part.type, length: part.text.length, metadata });
    } else if (part.type === "tool-call") {
      toolCalls.push(toToolCall(part, toolCalls));
      parts.push({ type: part.type, metadata });
    }
  }
  const reply: AssistantMessage = { role: "assistant", text: words.text };
  if (toolCalls.length > 0) reply.toolCalls = toolCalls;
  if (words.reasoning !== "") reply.reasoning = words.reasoning;
  if (finishReason.unified === "length") reply.interrupted = "length";
  if (finishReason.unified === "content-filter") reply.interrupted = "filtered";
  if (parts.some(({ metadata }) => metadata)) reply.providerData = { parts };
  return reply;
}

function toToolCall({ toolCallId, toolName, input }: LanguageModelV3ToolCall, earlier: ToolCall[]): ToolCall {
  // Some local servers give every call the same id, or none, and results are matched to calls by id.
  const usable = toolCallId !== "" && !earlier.some(({ id }) => id === toolCallId);
  return { id: usable ? toolCallId : randomUUID(), name: toolName, arguments: parseArguments(input) };
}

function parseArguments(text: string): Json {
  if (text.trim() === "") return {};
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Our token counts, or nothing where the server reported none. */
export function toUsage({ inputTokens: input, outputTokens: output }: LanguageModelV3Usage): Usage | undefined {
  if (input.total === undefined && output.total === undefined) return undefined;
  const usage: Usage = { inputTokens: input.total ?? 0, outputTokens: output.total ?? 0 };
  if (input.cacheRead) usage.cacheReadTokens = input.cacheRead;
  if (input.cacheWrite) usage.cacheWriteTokens = input.cacheWrite;
  if (output.reasoning) usage.reasoningTokens = output.reasoning;
  return usage;
}
