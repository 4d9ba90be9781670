import type { Json } from "../contracts/json.js";
import type { AssistantMessage, Message } from "../contracts/message.js";
import type { Model, PolicyRequest, Usage } from "../contracts/policy.js";

/** A reply in a script. A string stands for its text. */
export type ScriptedReply =
  | string
  | (Partial<Omit<AssistantMessage, "role" | "toolCalls">> & {
      /** A call without an `id` is given one that is the same on every run. */
      toolCalls?: { id?: string; name: string; arguments: Json }[];
      /** By default, a token for every four characters. */
      usage?: Usage;
      costUsd?: number;
    });

/** Replies by turn, of which the last repeats, or a function that writes each. `turn` counts from 0. */
export type Script<Request, Reply> =
  readonly Reply[] | ((request: Request & { turn: number }) => Reply | Promise<Reply>);

/**
 * A model that follows a script. It keeps no state: the turn is the number of its replies in the conversation,
 * so one model serves many episodes at once, and resumed ones.
 *
 * @example
 * scriptedModel(["Let me think.", { toolCalls: [{ name: "submit", arguments: { answer: "42" } }] }]);
 */
export function scriptedModel(
  script: Script<PolicyRequest, ScriptedReply>,
  { name = "scripted/model", priced }: Partial<Pick<Model, "name" | "priced">> = {},
): Model {
  return {
    name,
    priced,
    async policy(request) {
      request.signal?.throwIfAborted();
      const turn = countTurns(request.messages);
      return completeReply(await nextReply(script, { ...request, turn }), request.messages);
    },
  };
}

/** The number of replies so far. */
export function countTurns(messages: readonly Message[]): number {
  return messages.filter(({ role }) => role === "assistant").length;
}

/** What a script says at this turn. */
export async function nextReply<Request, Reply>(
  script: Script<Request, Reply>,
  request: Request & { turn: number },
): Promise<Reply> {
  if (typeof script === "function") return script(request);
  if (script.length === 0) throw new Error("the script has no replies");
  return script[Math.min(request.turn, script.length - 1)];
}

/** Fills in what a script leaves unsaid. */
export function completeReply(
  reply: ScriptedReply,
  history: readonly Message[],
): { message: AssistantMessage; usage: Usage; costUsd?: number } {
  const { toolCalls, usage, costUsd, ...rest } =
    typeof reply === "string" ? ({ text: reply } as Exclude<ScriptedReply, string>) : reply;
  const message: AssistantMessage = { role: "assistant", ...rest, text: rest.text ?? "" };
  const turn = countTurns(history);
  if (toolCalls)
    message.toolCalls = toolCalls.map((call, index) => ({ ...call, id: call.id ?? `call_${turn}_${index}` }));
  return {
    message,
    usage: usage ?? { inputTokens: roughTokens(history), outputTokens: roughTokens([message]) },
    costUsd,
  };
}

function roughTokens(messages: readonly Message[]): number {
  return messages.reduce((sum, { text }) => sum + 1 + Math.floor(text.length / 4), 0);
}
