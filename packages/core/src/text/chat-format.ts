import type { JsonObject } from "../contracts/json.js";
import type { Message, ToolSpec } from "../contracts/message.js";

/** A message as OpenAI's chat completions have it, which is what trainers and chat templates take. */
export function toChatMessage(message: Message): JsonObject {
  const { role, text: content } = message;
  if (role === "tool") return { role, tool_call_id: message.callId, name: message.name, content };
  if (role !== "assistant") return { role, content };
  const calls = message.toolCalls?.map(({ id, name, arguments: given }) => ({
    id,
    type: "function",
    function: { name, arguments: typeof given === "string" ? given : JSON.stringify(given) },
  }));
  return { role, content, reasoning_content: message.reasoning, tool_calls: calls?.length ? calls : undefined };
}

export function toChatTool(tool: ToolSpec): JsonObject {
  return { type: "function", function: tool };
}
