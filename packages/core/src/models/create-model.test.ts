import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterEach, expect, test, vi } from "vitest";
import { countingBenchmark } from "../../test/counting-benchmark.js";
import { headlineScore, Session } from "../index.js";
import { type ScriptedResponse, startScriptedServer } from "../testing/index.js";
import { createModel } from "./index.js";

const KEY = "sk-test-0123456789abcdef";
const refusal = (status: number, message: string, headers?: Record<string, string>) => ({
  status,
  headers,
  body: { error: { message } },
});
afterEach(() => void vi.useRealTimers());

/** The model says 5, meets the mishaps, and then says it is done. */
async function play(mishaps: ScriptedResponse[], options = {}) {
  const server = await startScriptedServer(({ index }) => (index === 0 ? "5" : (mishaps[index - 1] ?? "done")));
  const { policy } = await createModel({ name: "openai-compatible/m", baseUrl: server.url, apiKey: KEY, ...options });
  const events = [];
  const journal = { events, append: (event) => void events.push(event) };
  const result = await Session.play({
    benchmark: countingBenchmark().create(),
    task: { id: "t" },
    policy,
    journal,
    limits: { seconds: 4 },
  });
  await server.close();
  return {
    result,
    calls: server.requests.length,
    retries: events.filter(({ type }) => type === "retry"),
    journal: JSON.stringify(events),
  };
}

test("passing faults are retried, and the wait is not charged as time", async () => {
  const { result, retries } = await play([
    refusal(429, "slow down", { "retry-after": "5" }),
    refusal(500, "oops"),
    { drop: true },
    { drop: "midway" },
  ]);
  expect(result).toMatchObject({ end: "terminated", scores: { sum: { value: 0.5 } } });
  expect(retries).toHaveLength(4);
  expect(retries[0].waitMs).toBeGreaterThanOrEqual(5000);
});

test("a long retry-after is honoured", async () => {
  const server = await startScriptedServer([refusal(429, "slow down", { "retry-after": "120" })]);
  const { policy } = await createModel({ name: "openai-compatible/m", baseUrl: server.url });
  const onRetry = vi.fn();
  await expect(
    policy({ messages: [{ role: "user", text: "Hi" }], tools: [], onRetry, signal: AbortSignal.timeout(4000) }),
  ).rejects.toMatchObject({ name: "TimeoutError" });
  expect(onRetry.mock.calls[0][0].waitMs).toBeGreaterThanOrEqual(120_000);
  expect(server.requests).toHaveLength(1);
  await server.close();
});

test.each([
  ["a spent quota", [refusal(429, "You exceeded your current quota: insufficient_quota")], 2, /quota is spent/],
  ["a daily limit", [refusal(429, "Limit: 100 requests per day", { "retry-after": "30" })], 2, /quota is spent/],
  ["a bad key, quoted back", [refusal(401, `Incorrect API key ${KEY}`)], 2, /\[redacted\]/],
  ["an outage", [refusal(500, "maximum context length"), refusal(503, "down")], 3, /tried 2 times/],
])("%s is an error, and never a 0", async (_, mishaps, calls, message) => {
  const played = await play(mishaps, { maxRetries: 1 });
  expect(played).toMatchObject({
    calls,
    result: { status: "errored", boundary: "model", message: expect.stringMatching(message) },
  });
  expect(played.journal).not.toContain(KEY);
});

test("a context overflow ends the episode, which is scored", async () => {
  const { result } = await play([refusal(400, "This model's maximum context length is 8192 tokens")]);
  expect([result.status === "scored" && result.end, headlineScore(result)]).toEqual(["context_limit", 0.5]);
});

test("a cap on replies that leaves no room for the first one is an error", async () => {
  const tooLarge = refusal(400, "'max_tokens' is too large: 9000. This model's maximum context length is 8192 tokens");
  const server = await startScriptedServer(() => tooLarge);
  const { policy } = await createModel({ name: "openai-compatible/m", baseUrl: server.url, maxTokens: 9000 });
  const result = await Session.play({ benchmark: countingBenchmark().create(), task: { id: "t" }, policy });
  await server.close();
  expect(result).toMatchObject({ status: "errored", message: expect.stringContaining("lower the cap of 9000") });
  expect((await play([tooLarge], { maxTokens: 9000 })).result).toMatchObject({ end: "context_limit" });
});

const bareReply = (content: string, finish_reason: string) => ({
  status: 200,
  body: { choices: [{ message: { role: "assistant", content }, finish_reason }] },
});

test.each(["error", "abort", "insufficient_system_resource"])("a reply that ends in %s is retried", async (reason) => {
  const { result, retries } = await play([bareReply("4", reason)]);
  expect([headlineScore(result), retries.length]).toEqual([0.5, 1]);
});

test("a server that counts no tokens draws one warning", async () => {
  const onWarning = vi.fn();
  await play([bareReply("1", "stop"), bareReply("1", "stop")], { onWarning });
  expect(onWarning.mock.calls).toEqual([[expect.stringContaining("limits on tokens and cost cannot hold")]]);
});

test("rate limits lower the number of connections", async () => {
  let [inFlight, limited] = [0, 0];
  const server = await startScriptedServer(async () => {
    if (inFlight >= 2) return (limited++, refusal(429, "busy", { "retry-after-ms": "20" }));
    inFlight++;
    await vi.waitUntil(() => limited > 0, 30_000);
    await new Promise((resolve) => setTimeout(resolve, 20));
    inFlight--;
    return "ok";
  });
  const { policy } = await createModel({ name: "openai-compatible/m", baseUrl: server.url, maxConnections: 16 });
  await Promise.all(Array.from({ length: 60 }, () => policy({ messages: [{ role: "user", text: "Hi" }], tools: [] })));
  expect(limited).toBeGreaterThan(0);
  expect(limited).toBeLessThan(80);
  await server.close();
});

const TOOL = {
  name: "bash",
  description: "Runs.",
  parameters: { type: "object", properties: { command: { type: "string" } } },
};

test.each([
  [
    "openai-compatible/m",
    {
      choices: [
        {
          index: 0,
          finish_reason: "tool_calls",
          message: {
            role: "assistant",
            tool_calls: [{ id: "c", type: "function", function: { name: "bash", arguments: '{"command": ' } }],
          },
        },
      ],
      usage: { prompt_tokens: 10, completion_tokens: 5 },
    },
    "tool_call_id",
  ],
  [
    "openai/gpt-5",
    {
      id: "r",
      created_at: 0,
      model: "gpt-5",
      output: [
        { type: "reasoning", id: "rs", summary: [], encrypted_content: "SEAL" },
        { type: "function_call", id: "fc", call_id: "c", name: "bash", arguments: "{}" },
      ],
      usage: { input_tokens: 10, output_tokens: 5 },
    },
    "SEAL",
  ],
  [
    "anthropic/claude-sonnet-4-5",
    {
      type: "message",
      id: "m",
      content: [
        { type: "thinking", thinking: "Hm.", signature: "SEAL" },
        { type: "tool_use", id: "c", name: "bash", input: {} },
      ],
      stop_reason: "tool_use",
      usage: { input_tokens: 10, output_tokens: 5 },
    },
    "SEAL",
  ],
  [
    "google/gemini-2.5-pro",
    {
      candidates: [
        {
          content: {
            role: "model",
            parts: [{ functionCall: { name: "bash", args: { wrong: 1 } }, thoughtSignature: "SEAL" }],
          },
          finishReason: "STOP",
        },
      ],
      usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 5 },
    },
    "SEAL",
  ],
])("%s gets its own signatures back, valid JSON, and no half of a surrogate pair", async (name, reply, echoed) => {
  const bodies: string[] = [];
  const server = createServer(async (request, response) => {
    bodies.push(JSON.stringify(await json(request)));
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { policy, priced } = await createModel({
    name,
    apiKey: KEY,
    baseUrl: `http://127.0.0.1:${(server.address() as { port: number }).port}/v1`,
  });
  const prompt = [
    { role: "system", text: "Be brief." },
    { role: "user", text: "List." },
  ] as const;
  const { message, usage, costUsd } = JSON.parse(JSON.stringify(await policy({ messages: prompt, tools: [TOOL] })));
  await policy({
    messages: [
      ...prompt,
      message,
      { role: "tool", callId: message.toolCalls[0].id, name: "bash", text: "half \uD83D" },
    ],
    tools: [TOOL],
  });
  server.close().closeAllConnections();
  expect([usage.inputTokens, usage.outputTokens, costUsd > 0]).toEqual([10, 5, priced]);
  expect(priced).toBe(!name.startsWith("openai-compatible"));
  expect(bodies[1]).toContain(echoed);
  expect(bodies[1]).toContain("half \uFFFD");
});
