import type { Message } from "../../contracts/message.js";
import type { EpisodeRecord, TurnRecord } from "../../contracts/record.js";
import { headlineScore } from "../../statistics/summarise.js";
import type { RunManifest } from "../../store/manifest.js";
import { toChatTool } from "../../text/chat-format.js";
import { argumentsObject } from "./conversation.js";

/** An episode as Harbor's trajectory format. It has no field for a reward, so that goes in `extra`. */
export function toAtif(manifest: RunManifest, record: EpisodeRecord): object {
  const { task, epoch, prompt, turns, tools, usage, costUsd, result } = record;
  const plain = ({ role, text }: Message): object => ({
    source: role === "assistant" ? "agent" : role === "system" ? "system" : "user",
    message: text,
  });
  const steps = [
    ...prompt.map(plain),
    ...turns.flatMap((turn) => [agentStep(turn), ...turn.messages.filter(({ role }) => role !== "tool").map(plain)]),
  ];
  return {
    schema_version: "ATIF-v1.7",
    session_id: `${manifest.id}/${task.id}/${epoch}`,
    agent: {
      name: manifest.solver?.name ?? "trialyard",
      version: String(manifest.format),
      model_name: manifest.model.name,
      tool_definitions: tools.map(toChatTool),
    },
    steps: steps.map((step, index) => ({ step_id: index + 1, ...step })),
    final_metrics: {
      total_prompt_tokens: usage.inputTokens,
      total_completion_tokens: usage.outputTokens,
      total_cached_tokens: usage.cacheReadTokens,
      total_cost_usd: costUsd ?? undefined,
      total_steps: steps.length,
    },
    extra: {
      benchmark: manifest.benchmark.name,
      task: task.id,
      epoch,
      status: result?.status ?? "unfinished",
      reward: headlineScore(result) ?? null,
    },
  };
}

function agentStep({ reply, messages, usage, costUsd }: TurnRecord): object {
  const calls = reply.toolCalls ?? [];
  const results = messages.flatMap((message) =>
    message.role === "tool"
      ? { source_call_id: calls.find(({ id }) => id === message.callId)?.id, content: message.text }
      : [],
  );
  return {
    source: "agent",
    message: reply.text,
    reasoning_content: reply.reasoning,
    tool_calls:
      calls.length > 0
        ? calls.map((call) => ({
            tool_call_id: call.id,
            function_name: call.name,
            arguments: argumentsObject(call.arguments),
          }))
        : undefined,
    observation: results.length > 0 ? { results } : undefined,
    metrics: usage && {
      prompt_tokens: usage.inputTokens,
      completion_tokens: usage.outputTokens,
      cached_tokens: usage.cacheReadTokens,
      cost_usd: costUsd,
    },
  };
}
