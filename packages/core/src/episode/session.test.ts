import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { counter, countingBenchmark } from "../../test/counting-benchmark.js";
import { ContextOverflowError, headlineScore, InfrastructureError, InputError, Session, SkipError } from "../index.js";
import { toRecord } from "./to-record.js";

function memoryJournal(events = []) {
  return { events, append: (event) => void events.push(JSON.parse(JSON.stringify(event))) };
}

async function play({ hooks = {}, model = counter(), journal = memoryJournal(), ...options } = {}) {
  const benchmark = countingBenchmark(hooks).create();
  const result = await Session.play({ benchmark, task: { id: "t" }, policy: model.policy, journal, ...options });
  return { result, score: headlineScore(result), model, journal, record: toRecord(journal.events)! };
}

const fail = (error) => () => Promise.reject(error);

test("plays to the end, and records each turn with its cost", async () => {
  const close = vi.fn();
  const { result, record } = await play({ hooks: { close } });
  expect(result).toMatchObject({ status: "scored", end: "terminated", scores: { sum: { value: 0.3 } } });
  expect(record.turns.map(({ reply }) => reply.text)).toEqual(["1", "1", "1", "done"]);
  expect(record.turns[1]).toMatchObject({ messages: [{ text: "2" }], events: [{ added: 1 }], costUsd: 0.01 });
  expect(record).toMatchObject({ artifact: { sum: 3 }, usage: { inputTokens: 360, outputTokens: 40 } });
  expect(close).toHaveBeenCalledOnce();
});

describe("a limit is an outcome", () => {
  test.each([
    [{ messages: 5 }, "message_limit", 0.2],
    [{ messages: 1 }, "message_limit", 0],
    [{ tokens: 150 }, "token_limit", 0.2],
    [{ costUsd: 0.005 }, "cost_limit", 0.1],
  ])("%o", async (limits, end, value) => {
    expect((await play({ limits })).result).toMatchObject({ end, scores: { sum: { value } } });
  });

  test("the time limit stops a step that hangs, and the work before it is scored", async () => {
    const step = (_, { number, signal }) => (number === 2 ? sleep(1e6, "", { signal }) : "");
    const { result } = await play({ hooks: { step }, limits: { seconds: 3 } });
    expect(result).toMatchObject({ end: "time_limit", scores: { sum: { value: 0.1 } } });
  });

  test("waiting for the provider and preparing are not charged as time", async () => {
    const model = counter((turn, { onRetry }) => turn === 1 && (onRetry({ cause: "429", waitMs: 3200 }), sleep(3200)));
    const { result, record } = await play({ model, hooks: { prepare: () => sleep(3200) }, limits: { seconds: 3 } });
    expect(result).toMatchObject({ end: "terminated" });
    expect(record.retries).toBe(1);
  });

  test("a context overflow", async () => {
    const model = counter((turn) => turn === 3 && Promise.reject(new ContextOverflowError("too long")));
    expect((await play({ model })).result).toMatchObject({ end: "context_limit", scores: { sum: { value: 0.2 } } });
  });

  test("a solver that only calls the model still meets the limit", async () => {
    const solver = async (session, model) => {
      for (;;) await model(session);
    };
    const { result, model } = await play({ solver, limits: { tokens: 250 } });
    expect(result).toMatchObject({ status: "scored", end: "token_limit" });
    expect(model.calls).toBe(3);
  });
});

describe("a fault is never a score", () => {
  test.each([
    ["model", { model: counter(fail(new Error("broken"))) }],
    ["task", { hooks: { prepare: fail(new Error("broken")) } }],
    ["sandbox", { hooks: { step: fail(new InfrastructureError("sandbox", "broken")) } }],
    ["task", { hooks: { score: fail(new Error("broken")) } }],
    ["harness", { solver: fail(new Error("broken")) }],
  ])("at the %s boundary", async (boundary, options) => {
    const { result, record } = await play(options);
    expect(result).toEqual({ status: "errored", boundary, message: "broken" });
    expect(record.results).toEqual([result]);
  });

  test("even when the solver swallows it", async () => {
    const solver = (session, model) => model(session).catch(() => {});
    expect((await play({ solver, model: counter(fail(new Error("down"))) })).result.status).toBe("errored");
  });

  test("a score that is no number", async () => {
    const scorers = [{ name: "odd", version: "1", score: async () => ({ value: Number.NaN }) }];
    expect((await play({ scorers })).result).toMatchObject({
      status: "errored",
      message: expect.stringContaining("NaN"),
    });
  });

  test("a malformed reply, which would make the journal unreadable", async () => {
    const model = { policy: async () => ({ message: "hello" }) };
    expect((await play({ model })).result).toMatchObject({ status: "errored", boundary: "model" });
  });

  test("a task that cannot run here is skipped", async () => {
    const { result } = await play({ hooks: { prepare: fail(new SkipError("no GPU")) } });
    expect(result).toEqual({ status: "skipped", reason: "no GPU" });
  });

  test("a step that Ctrl-C cut short is not recorded", async () => {
    const controller = new AbortController();
    const journal = memoryJournal();
    const close = vi.fn();
    const step = () => controller.abort(new Error("Ctrl-C"));
    await expect(play({ hooks: { step, close }, journal, signal: controller.signal })).rejects.toThrow("Ctrl-C");
    expect(journal.events.map(({ type }) => type)).toEqual(["open", "start", "completion"]);
    expect(close).toHaveBeenCalledOnce();
  });

  test("a journal that cannot be written stops the episode", async () => {
    const journal = memoryJournal();
    const append = (event) => (event.type === "completion" ? Promise.reject(new Error("full")) : journal.append(event));
    await expect(play({ journal: { events: journal.events, append } })).rejects.toThrow("full");
    expect(journal.events.map(({ type }) => type)).toEqual(["open", "start"]);
  });
});

describe("resuming", () => {
  test.each([{}, { tokens: 250 }])(
    "from every cut of the journal gives the same end, under limits %o",
    async (limits) => {
      const whole = await play({ limits });
      for (let cut = 0; cut < whole.journal.events.length; cut++) {
        const kept = whole.journal.events.slice(0, cut);
        const paid = kept.filter(({ type }) => type === "completion").length;
        const { result, model, record } = await play({ limits, journal: memoryJournal(kept) });
        expect(result).toEqual(whole.result);
        expect(model.calls).toBe(whole.model.calls - paid);
        expect(record.usage).toEqual(whole.record.usage);
        expect(record.turns.map(({ messages }) => messages)).toEqual(
          whole.record.turns.map(({ messages }) => messages),
        );
      }
    },
  );

  test("notes output that differs, shows the model what it saw before, and hands back the turn's events", async () => {
    const { journal } = await play({ model: counter((turn) => turn === 3 && Promise.reject(new Error("down"))) });
    const recorded = [];
    let seen;
    const { record } = await play({
      journal,
      hooks: { step: (_, turn) => (recorded.push(turn.recorded), "!") },
      model: counter((turn, { messages }) => turn === 3 && (seen = messages.at(-1).text)),
    });
    expect(seen).toBe("2");
    expect(record.turns.map(({ replayed }) => replayed?.[0].text)).toEqual(["1!", "2!", undefined, undefined]);
    expect(recorded).toEqual([[{ added: 1 }], [{ added: 1 }], undefined, undefined]);
    expect(record.results.map(({ status }) => status)).toEqual(["errored", "scored"]);
  });

  test("after failed scoring needs neither the model nor the episode", async () => {
    const { journal } = await play({ hooks: { score: fail(new Error("judge down")) } });
    const { score, model } = await play({ journal, hooks: { prepare: fail(new Error("not wanted")) } });
    expect([score, model.calls]).toEqual([0.3, 0]);
  });

  test("pays once for a solver's own calls", async () => {
    const solver = async (session, model) => {
      const drafts = await Promise.all([model(session), model(session)]);
      await session.step({ role: "assistant", text: drafts.map(({ message }) => message.text).join("") });
    };
    const { journal } = await play({ solver, hooks: { step: fail(new Error("down")) } });
    const { result, model } = await play({ solver, journal });
    expect(result).toMatchObject({ end: "stopped", scores: { sum: { value: 1.1 } } });
    expect(model.calls).toBe(0);
  });
});

test("seeds repeat for the same episode, and differ between epochs, runs and calls", async () => {
  const seeds = async (options) => {
    const seen = [];
    await play({ ...options, model: counter((_, { seed }) => seen.push(seed)) });
    return seen;
  };
  const first = await seeds({});
  expect(await seeds({})).toEqual(first);
  expect(new Set([...first, ...(await seeds({ epoch: 2 })), ...(await seeds({ seed: 1 }))]).size).toBe(12);
});

test("a step during another, or after the end, is refused and spoils nothing", async () => {
  const session = await Session.open({ benchmark: countingBenchmark().create(), task: { id: "t" } });
  const first = session.step({ role: "assistant", text: "4" });
  await expect(session.step({ role: "assistant", text: "5" })).rejects.toBeInstanceOf(InputError);
  await first;
  await session.step({ role: "assistant", text: "done" });
  await expect(session.step({ role: "assistant", text: "5" })).rejects.toBeInstanceOf(InputError);
  expect(headlineScore(await session.finish())).toBe(0.4);
});
