import { z } from "zod";
import type { Json, JsonObject } from "../contracts/json.js";
import type { AssistantMessage, Message, ToolSpec } from "../contracts/message.js";
import type { Usage } from "../contracts/policy.js";

import { toChatMessage } from "../text/chat-format.js";

const content = z
  .union([z.string(), z.array(z.object({ text: z.string().optional() }))])
  .nullish()
  .transform((parts) => (Array.isArray(parts) ? parts.map(({ text }) => text).join("") : (parts ?? "")));

const chatRequest = z.object({
  model: z.string(),
  messages: z.array(
    z.object({
      role: z.enum(["system", "developer", "user", "assistant", "tool"]),
      content,
      tool_call_id: z.string().default(""),
      tool_calls: z
        .array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }))
        .nullish(),
    }),
  ),
  tools: z
    .array(
      z.object({
        function: z.object({
          name: z.string(),
          description: z.string().default(""),
          parameters: z.custom<JsonObject>().default({}),
        }),
      }),
    )
    .default([]),
});

/** Reads the body of a chat completion request. Like a real server, it throws at tool arguments that are not JSON. */
export function readChatRequest(body: Json): { model: string; messages: Message[]; tools: ToolSpec[] } {
  const request = chatRequest.parse(body);
  const toolNames = new Map<string, string>();
  const messages = request.messages.map(({ role, content: text, tool_call_id: callId, tool_calls }): Message => {
    if (role === "tool") return { role, callId, name: toolNames.get(callId) ?? "", text };
    if (role !== "assistant") return { role: role === "user" ? "user" : "system", text };
    if (!tool_calls) return { role, text };
    for (const call of tool_calls) toolNames.set(call.id, call.function.name);
    const toolCalls = tool_calls.map(({ id, function: call }) => ({
      id,
      name: call.name,
      arguments: JSON.parse(call.arguments),
    }));
    return { role, text, toolCalls };
  });
  return { model: request.model, messages, tools: request.tools.map((tool) => tool.function) };
}

/** The body of a chat completion. Tool arguments that are a string are sent as they are, JSON or not. */
export function writeChatCompletion(model: string, reply: AssistantMessage, usage: Usage): JsonObject {
  const finish = {
    length: "length",
    filtered: "content_filter",
    whole: reply.toolCalls?.length ? "tool_calls" : "stop",
  };
  return {
    id: "chatcmpl-scripted",
    object: "chat.completion",
    created: 0,
    model,
    choices: [
      {
        index: 0,
        message: toChatMessage(reply),
        finish_reason: finish[reply.interrupted ?? "whole"],
      },
    ],
    usage: {
      prompt_tokens: usage.inputTokens,
      completion_tokens: usage.outputTokens,
      total_tokens: usage.inputTokens + usage.outputTokens,
      prompt_tokens_details: { cached_tokens: usage.cacheReadTokens ?? 0 },
      completion_tokens_details: { reasoning_tokens: usage.reasoningTokens ?? 0 },
    },
  };
}
