import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema, type Tool } from "@modelcontextprotocol/sdk/types.js";
import pLimit from "p-limit";
import { errorMessage, InputError } from "../contracts/errors.js";
import type { JsonObject } from "../contracts/json.js";
import type { ToolSpec } from "../contracts/message.js";
import type { Environment, ResetOptions } from "../training/environment.js";
import type { Rollout, Transition } from "../training/rollout.js";

/** Which episode to offer, and where. */
export interface McpOptions extends ResetOptions {
  /** The caller closes it. */
  environment: Environment;
  /** By default stdin and stdout. */
  input?: Readable;
  output?: Writable;
  /** Ends the episode as the client's leaving does. */
  signal?: AbortSignal;
}

const NO_ARGUMENTS = { type: "object", properties: {} };
const READ_TASK: ToolSpec = {
  name: "read_task",
  description: "Gives the task. Call this first.",
  parameters: NO_ARGUMENTS,
};
const END_EPISODE: ToolSpec = {
  name: "end_episode",
  description: "Ends the episode for good, and has it scored as it stands.",
  parameters: NO_ARGUMENTS,
};
const REPLY: ToolSpec = {
  name: "reply",
  description: "Sends your next message, in the form that the task asks for, and gives the answer. It uses a turn.",
  parameters: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
};

/**
 * Offers one episode as an MCP server. No tool starts another, or gives a score before the end. When the client
 * leaves, the episode is scored as it stands, and this resolves to its last transition.
 */
export async function serveMcp({
  environment,
  input = process.stdin,
  output = process.stdout,
  signal,
  ...choice
}: McpOptions): Promise<Transition> {
  // The handshake does not wait for a world or a download.
  const starting = environment.reset(choice);
  starting.catch(() => {});
  const inTurn = pLimit(1);
  let last: Transition | undefined;

  async function call(rollout: Rollout, name: string, given: JsonObject): Promise<{ text: string; isError?: boolean }> {
    if (!offered(rollout).some((tool) => tool.name === name)) throw new InputError(`there is no tool ${name}`);
    const own = rollout.tools.some((tool) => tool.name === name);
    if (!own && name === READ_TASK.name) return { text: rollout.observation.map(({ text }) => text).join("\n\n") };
    if (last) throw new InputError("the episode is over");
    const transition = own
      ? await rollout.step({ text: "", toolCalls: [{ name, arguments: given }] })
      : await (name === REPLY.name ? rollout.step({ text: given.text as string }) : rollout.finish());
    const texts = transition.observation.map(({ text }) => text);
    if (transition.end) {
      last = transition;
      texts.push(`The episode is over. Score: ${transition.reward}`);
    }
    return {
      text: texts.join("\n\n"),
      isError: transition.observation.some((message) => message.role === "tool" && message.isError),
    };
  }

  const { name, version } = environment.benchmark;
  const server = new Server(
    { name: `trialyard-${name}`, version },
    { capabilities: { tools: {} }, instructions: `One episode of a benchmark. Call ${READ_TASK.name} first.` },
  );
  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: offered(await starting).map(({ parameters, ...tool }) => ({
      ...tool,
      inputSchema: parameters as Tool["inputSchema"],
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const { text, isError } = await inTurn(async () =>
      call(await starting, params.name, (params.arguments ?? {}) as JsonObject),
    ).catch((error: unknown) => ({ text: errorMessage(error), isError: true }));
    return { content: [{ type: "text", text }], isError };
  });

  const left = once(input, "end", { signal }).catch(() => {});
  await server.connect(new StdioServerTransport(input, output));
  try {
    const [rollout] = await Promise.all([starting, left]);
    return await inTurn(async () => last ?? rollout.finish());
  } finally {
    await server.close();
  }
}

function offered({ tools }: Rollout): ToolSpec[] {
  const ours = [READ_TASK, ...(tools.length === 0 ? [REPLY] : []), END_EPISODE];
  return [...ours.filter(({ name }) => !tools.some((tool) => tool.name === name)), ...tools];
}
