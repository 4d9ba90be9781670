import { once } from "node:events";
import { afterEach, expect, test, vi } from "vitest";
import { WebSocket } from "ws";
import { tempDir } from "../../../../test-support/temp-dir.js";
import { countingBenchmark, type Hooks } from "../../test/counting-benchmark.js";
import { InfrastructureError, openEnvironment, openRun } from "../index.js";
import { serveEnvironment } from "./index.js";

const closers: (() => Promise<unknown>)[] = [];
afterEach(async () => {
  for (const close of closers.splice(0).reverse()) await close();
});

async function open(hooks: Hooks = {}, options = {}) {
  const environment = await openEnvironment({
    benchmark: countingBenchmark(hooks).create({ tasks: 5 }),
    logDir: tempDir(),
    ...options,
  });
  closers.push(environment.close);
  return environment;
}

async function serve(hooks: Hooks = {}, options = {}) {
  const server = await serveEnvironment({ environment: await open(hooks), ...options });
  closers.push(server.close);
  return server.url;
}

async function connect(url: string, options = {}) {
  const socket = new WebSocket(`${url}/ws`, options);
  await once(socket, "open");
  const send = async (type: string, data?: object) => {
    socket.send(data || /^\w+$/.test(type) ? JSON.stringify({ type, data }) : type);
    return JSON.parse((await once(socket, "message"))[0]).data;
  };
  return { socket, send };
}

test("step gives the reward at the end, and keeps terminated apart from truncated", async () => {
  const environment = await open({}, { limits: { messages: 5 } });
  const [finisher, dawdler] = await environment.resetGroup(2, { seed: 7 });
  expect([finisher.taskId, dawdler.taskId, finisher.observation[0].text]).toEqual(["t2", "t2", "Count."]);
  expect(await finisher.step("3")).toEqual({
    observation: [{ role: "user", text: "3" }],
    reward: 0,
    terminated: false,
    truncated: false,
  });
  expect(await finisher.step("done")).toMatchObject({
    reward: 0.3,
    terminated: true,
    truncated: false,
    components: { sum: 3 },
  });
  await dawdler.step("1");
  expect(await dawdler.step("1")).toMatchObject({
    reward: 0.2,
    terminated: false,
    truncated: true,
    end: "message_limit",
  });
  await expect(dawdler.step("1")).rejects.toThrow("is over");
  await (await environment.reset({ seed: 7 })).finish();
  expect((await openRun(environment.dir!).outcomes()).map(({ epoch, result }) => [epoch, result?.status])).toEqual(
    [1, 2, 3].map((epoch) => [epoch, "scored"]),
  );
});

test("tasks are prepared ahead when seeds count up", async () => {
  const prepare = vi.fn();
  const environment = await open({ prepare });
  for (const seed of [0, 1]) await environment.reset({ seed });
  await vi.waitFor(
    () => expect(prepare.mock.calls.map(([{ id }]) => id).sort()).toEqual(["t0", "t1", "t2", "t3"]),
    30_000,
  );
});

test("a fault of the infrastructure is an error, and never a reward", async () => {
  const hooks = { score: () => Promise.reject(new Error("the judge is down")) };
  await expect((await (await open(hooks)).reset()).step("done")).rejects.toThrow(InfrastructureError);
  const { send } = await connect(await serve(hooks));
  await send("reset", {});
  expect(await send("step", { text: "done" })).toEqual({ code: "EXECUTION_ERROR", message: "the judge is down" });
  expect(await send("reset", {})).toMatchObject({ done: false });
});

test("a misspelt or misplaced key is refused by name, and spends no turn", async () => {
  const { send } = await connect(await serve());
  await send("reset", {});
  const replies = [
    await send('{"type": "reset", "seed": 2}'),
    await send("reset", { taskId: "t1" }),
    await send("step", { text: "1", toolCalls: [] }),
  ];
  expect(replies).toEqual(
    ["seed", "taskId", "toolCalls"].map((key) => ({ code: "VALIDATION_ERROR", message: expect.stringContaining(key) })),
  );
  await send("step", { text: null, tool_calls: [{ name: "count" }], metadata: {} });
  expect(await send("state")).toMatchObject({ step_count: 1 });
});

test("mistakes get an error reply, and the connection lives on", async () => {
  const { send } = await connect(await serve());
  const codes = [
    await send("{not json"),
    await send("dance"),
    await send("step", { text: "1" }),
    await send("reset", { task_id: "none" }),
    await send("reset", { seed: -1 }),
  ];
  expect(codes.map(({ code }) => code)).toEqual([
    "INVALID_JSON",
    "UNKNOWN_TYPE",
    "SESSION_ERROR",
    "VALIDATION_ERROR",
    "VALIDATION_ERROR",
  ]);
  await send("reset", { task_id: "t1", episode_id: "mine" });
  expect(await send("step", {})).toMatchObject({ code: "VALIDATION_ERROR" });
  await send("step", { text: "4" });
  expect(await send("step", { text: "done" })).toMatchObject({
    reward: 0.4,
    done: true,
    observation: { terminated: true },
  });
  expect(await send("step", { text: "1" })).toMatchObject({ code: "SESSION_ERROR" });
  expect(await send("state")).toEqual({ episode_id: "mine", step_count: 2, task_id: "t1" });
});

test("a client that vanishes midway, or falls silent, frees its episode", async () => {
  const [close, step] = [vi.fn(), vi.fn((_, { signal }) => once(signal, "abort"))];
  const vanishing = await connect(await serve({ close, step }));
  await vanishing.send("reset", {});
  void vanishing.send("step", { text: "1" });
  await vi.waitFor(() => expect(step).toHaveBeenCalled(), 30_000);
  vanishing.socket.terminate();
  await vi.waitFor(() => expect(close).toHaveBeenCalledOnce(), 30_000);
  const silent = await connect(await serve({ close }, { idleSeconds: 2 }));
  await silent.send("reset", {});
  await vi.waitFor(() => expect(close).toHaveBeenCalledTimes(2), 30_000);
});

test("foreign pages, clients without the token and those beyond its limits are refused", async () => {
  await expect(serve({}, { host: "0.0.0.0" })).rejects.toThrow("needs a token");
  const plain = await serve({}, { maxConnections: 1, maxMessageBytes: 100 });
  await expect(connect(plain, { origin: "https://example.org" })).rejects.toThrow("403");
  await expect(connect(plain, { headers: { host: "rebound.example.org" } })).rejects.toThrow("403");
  const first = await connect(plain);
  expect(JSON.parse((await once(new WebSocket(`${plain}/ws`), "message"))[0]).data.code).toBe("CAPACITY_REACHED");
  first.socket.send("x".repeat(200));
  expect((await once(first.socket, "close"))[0]).toBe(1009);
  expect((await (await fetch(`${plain}/schema`)).json()).action.properties.text).toBeDefined();

  const guarded = await serve({}, { token: "secret" });
  await expect(connect(guarded, { headers: { authorization: "Bearer guess" } })).rejects.toThrow("401");
  expect(
    await Promise.all(["health", "metadata"].map(async (path) => (await fetch(`${guarded}/${path}`)).status)),
  ).toEqual([200, 401]);
  expect(await (await connect(guarded.replace("//", "//any:secret@"))).send("reset", {})).toMatchObject({
    done: false,
  });
});
