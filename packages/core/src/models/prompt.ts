import { toUSVString } from "node:util";
import type { LanguageModelV3FunctionTool, LanguageModelV3Message, SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { Json } from "../contracts/json.js";
import type { AssistantMessage, Message, ToolCall, ToolMessage, ToolSpec } from "../contracts/message.js";
import type { PartLayout } from "./reply.js";

type AssistantPart = Extract<LanguageModelV3Message, { role: "assistant" }>["content"][number];
type ToolPart = Extract<LanguageModelV3Message, { role: "tool" }>["content"][number];

// Providers refuse a message without content, even one that they wrote themselves, as with a refusal.
const EMPTY = "(empty)";

/** The conversation in the SDK's form, mended where a provider would refuse it and so every later request too. */
export function toPrompt(messages: readonly Message[]): LanguageModelV3Message[] {
  const prompt: LanguageModelV3Message[] = [];
  for (const message of messages) {
    const last = prompt.at(-1);
    if (message.role === "system") prompt.push({ role: "system", content: sendable(message.text) });
    else if (message.role === "user")
      prompt.push({ role: "user", content: [{ type: "text", text: sendable(message.text) }] });
    else if (message.role === "assistant") prompt.push({ role: "assistant", content: assistantParts(message) });
    // Gemini wants the results of parallel calls in one message.
    else if (last?.role === "tool") last.content.push(resultPart(message));
    else prompt.push({ role: "tool", content: [resultPart(message)] });
  }
  return prompt;
}

/** A tool in the SDK's form. */
export function toTool({ name, description, parameters }: ToolSpec): LanguageModelV3FunctionTool {
  return { type: "function", name, description, inputSchema: parameters };
}

function assistantParts(message: AssistantMessage): AssistantPart[] {
  const rest = { text: message.text, reasoning: message.reasoning ?? "" };
  const calls = [...(message.toolCalls ?? [])];
  const parts: AssistantPart[] = [];
  for (const { type, length = 0, metadata } of layoutOf(message)) {
    const providerOptions = metadata as SharedV3ProviderOptions | undefined;
    if (type === "tool-call") {
      parts.push(...calls.splice(0, 1).map((call) => callPart(call, providerOptions)));
      continue;
    }
    const text = toUSVString(rest[type].slice(0, length));
    rest[type] = rest[type].slice(length);
    if (text.trim() !== "" || (type === "reasoning" && metadata)) parts.push({ type, text, providerOptions });
  }
  if (parts.every(({ type }) => type === "reasoning")) parts.push({ type: "text", text: EMPTY });
  return parts;
}

/** The provider's own layout, unless a solver has since edited the message, which voids its signatures. */
function layoutOf({ text, reasoning = "", toolCalls = [], providerData }: AssistantMessage): PartLayout[] {
  const stored = (providerData as { parts?: PartLayout[] } | null | undefined)?.parts;
  if (Array.isArray(stored)) {
    const size = (type: PartLayout["type"]): number =>
      stored.reduce((sum, part) => (part.type === type ? sum + (part.length ?? 1) : sum), 0);
    if (
      size("text") === text.length &&
      size("reasoning") === reasoning.length &&
      size("tool-call") === toolCalls.length
    ) {
      return stored;
    }
  }
  return [
    { type: "reasoning", length: reasoning.length },
    { type: "text", length: text.length },
    ...toolCalls.map((): PartLayout => ({ type: "tool-call" })),
  ];
}

function callPart(call: ToolCall, providerOptions: SharedV3ProviderOptions | undefined): AssistantPart {
  const input = wellFormed(call.arguments);
  const isObject = typeof input === "object" && input !== null && !Array.isArray(input);
  return {
    type: "tool-call",
    toolCallId: call.id,
    toolName: sendableName(call.name),
    input: isObject ? input : { invalid_arguments: input },
    providerOptions,
  };
}

function resultPart({ callId, name, text, isError }: ToolMessage): ToolPart {
  const output = { type: isError ? "error-text" : "text", value: sendable(text) } as const;
  return { type: "tool-result", toolCallId: callId, toolName: sendableName(name), output };
}

function sendable(text: string): string {
  return text.trim() === "" ? EMPTY : toUSVString(text);
}

/** A model can invent a tool's name that its own API would refuse to read back. */
function sendableName(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 64) || "_";
}

function wellFormed(value: Json | undefined): unknown {
  if (typeof value === "string") return toUSVString(value);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(wellFormed);
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [toUSVString(name), wellFormed(member)]));
}
