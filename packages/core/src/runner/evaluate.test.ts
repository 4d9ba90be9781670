import { appendFileSync, copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { tempDir } from "../../../../test-support/temp-dir.js";
import { counter, countingBenchmark } from "../../test/counting-benchmark.js";
import { evalSet, evaluate, headlineScore, openRun, previewEvaluation, rescore } from "../index.js";
import { readEpisode } from "../store/journal-file.js";
import { skimEpisode } from "../store/skim-episode.js";

const counting = (options = {}, hooks = {}) => countingBenchmark(hooks).create(options);
const setUp = (options = {}) => ({ benchmarks: [counting()], models: [counter()], logDir: tempDir(), ...options });
const snapshot = (dir) =>
  [join(dir, "manifest.json"), ...openRun(dir).journals()].map((path) => readFileSync(path, "utf8"));
const failOn = (id) => (task) => task.id === id && Promise.reject(new Error("no data"));

describe("evaluate", () => {
  test("makes a run for each model, with errors apart from zeros", async () => {
    const benchmarks = [counting({ tasks: 3 }, { prepare: failOn("t1") })];
    const runs = await evaluate(
      setUp({ benchmarks, models: [counter(), { ...counter(), name: "test/other" }], epochs: 2 }),
    );
    expect(runs.map(({ model }) => model)).toEqual(["test/counter", "test/other"]);
    expect(runs[0]).toMatchObject({
      episodes: 6,
      scored: 4,
      errored: 2,
      mean: 0.3,
      groups: { parity: { even: { tasks: 2 } } },
    });
    expect(runs[0].meanWithErrorsAsZero).toBeCloseTo(0.2);
    expect(runs[0].costUsd).toBeCloseTo(0.16);
    expect(runs[0].problems).toEqual([{ status: "errored", message: "task: no data", count: 2, task: "t1" }]);
  });

  test("never writes into an earlier run", async () => {
    const options = setUp();
    const [[first], [second]] = [await evaluate(options), await evaluate(options)];
    expect(second.dir).not.toBe(first.dir);
  });

  test("runs as many episodes at once as allowed, over all runs", async () => {
    let [open, most] = [0, 0];
    const prepare = async () => {
      most = Math.max(most, ++open);
      await vi.waitUntil(() => most >= 3, 30_000);
      await sleep(20);
    };
    const hooks = { prepare, close: () => open-- };
    const models = [counter(), { ...counter(), name: "test/other" }];
    await evaluate(setUp({ benchmarks: [counting({ tasks: 9 }, hooks)], models, maxEpisodes: 3 }));
    expect(most).toBe(3);
  });

  test("takes a limit from an endless benchmark", async () => {
    function* tasks() {
      for (let n = 0; ; n++) yield { id: `Task/${n}` };
    }
    const [run] = await evaluate(setUp({ benchmarks: [{ ...counting(), tasks }], limit: 3 }));
    expect((await openRun(run.dir).outcomes()).map(({ task }) => task.id)).toEqual(["Task/0", "Task/1", "Task/2"]);
  });

  test("stops a run that errors too much", async () => {
    const benchmarks = [counting({ tasks: 10 }, { prepare: () => Promise.reject(new Error("no data")) })];
    const [run] = await evaluate(setUp({ benchmarks, failOnError: 0.2, maxEpisodes: 1 }));
    expect(run).toMatchObject({ episodes: 10, errored: 3, unfinished: 7, mean: null });
  });

  test("reports progress up to the final counts", async () => {
    const seen = [];
    await evaluate(setUp({ onProgress: (progress) => seen.push(progress) }));
    expect(seen.at(-1)).toMatchObject({ episodes: 2, scored: 2, running: 0, mean: 0.3, secondsLeft: 0 });
    expect(seen.at(-1).costUsd).toBeCloseTo(0.08);
  });

  test.each([
    [{ sampleIds: ["t0", "t9"] }, "no task has the id t9"],
    [{ models: ["baseline/best"] }, "no baseline baseline/best"],
    [{ models: [{ ...counter(), priced: false }], limits: { costUsd: 1 } }, "price of test/counter is unknown"],
    [{ epochs: 0 }, "epochs must be"],
    [{ benchmarks: [{ ...counting(), tasks: () => [{ id: "a" }, { id: "a" }] }] }, "two tasks with the id a"],
  ])("refuses bad input before writing: %#", async (bad, message) => {
    const options = setUp(bad);
    await expect(evaluate(options)).rejects.toThrow(message);
    expect(readdirSync(options.logDir)).toEqual([]);
  });

  test("a preview shuffles by the seed, and writes nothing", async () => {
    const options = setUp({
      benchmarks: [counting({ tasks: 30 })],
      shuffle: true,
      limit: 5,
      logDir: join(tempDir(), "new"),
    });
    const ids = async (seed) => (await previewEvaluation({ ...options, seed, resume: true }))[0].taskIds;
    expect(await ids(1)).toEqual(await ids(1));
    expect(await ids(1)).not.toEqual(await ids(2));
    expect(existsSync(options.logDir)).toBe(false);
  });
});

describe("evalSet", () => {
  test("does only what is missing or errored, and extends by tasks and epochs", async () => {
    const options = setUp();
    const [model] = options.models;
    await evalSet({ ...options, benchmarks: [counting({}, { score: failOn("t1") })] });
    expect((await previewEvaluation({ ...options, resume: true }))[0].remaining).toBe(1);
    expect(await evalSet(options)).toMatchObject([{ scored: 2, errored: 0 }]);
    expect(model.calls).toBe(8);
    expect(await evalSet({ ...options, benchmarks: [counting({ tasks: 3 })], epochs: 2 })).toMatchObject([
      { episodes: 6, scored: 6 },
    ]);
    expect(model.calls).toBe(24);
  });

  test("extends the run that matches, though another is newer", async () => {
    const options = setUp();
    const [{ dir }] = await evaluate(options);
    await sleep(5);
    await evaluate({ ...options, seed: 1 });
    expect(await evalSet({ ...options, epochs: 2 })).toMatchObject([{ dir, scored: 4 }]);
  });

  test("tells two solvers of one name apart, and follows one that moved", async () => {
    const options = setUp();
    const from = (module) => ({ ...options, solver: Object.assign(async function solve() {}, { module }) });
    const [{ dir }] = await evalSet(from("/old/a.js"));
    await expect(evalSet(from("/old/b.js"))).rejects.toThrow('the solver\'s file was "a.js" and is now "b.js"');
    expect(await evalSet(from("/new/a.js"))).toMatchObject([{ dir }]);
  });

  test("goes on with a cancelled evaluate", async () => {
    const controller = new AbortController();
    const model = counter(() => model.calls === 5 && controller.abort(new Error("Ctrl-C")));
    const options = setUp({ models: [model], maxEpisodes: 1 });
    await expect(evaluate({ ...options, signal: controller.signal })).rejects.toThrow("Ctrl-C");
    expect(await evalSet(options)).toMatchObject([{ scored: 2, mean: 0.3 }]);
    expect(model.calls).toBe(8);
  });

  test.each([
    [{ benchmarks: [counting({ goal: 5 })] }, "option goal was 10 and is now 5"],
    [{ benchmarks: [countingBenchmark({}, "2").create()] }, "the benchmark's version"],
    [{ benchmarks: [counting({ label: "new data" })] }, "task t0 is no longer what it was"],
    [
      { models: [{ ...counter(), settings: { temperature: 1 } }] },
      "model setting temperature was not set and is now 1",
    ],
    [{ limits: { tokens: 5 } }, "the token limit"],
    [{ seed: 1 }, "the seed"],
    [{ solver: async function lazy() {} }, "the solver"],
  ])("refuses an incomparable change by name: %#", async (change, message) => {
    const options = setUp();
    const [{ dir }] = await evalSet(options);
    const before = snapshot(dir);
    await expect(evalSet({ ...options, epochs: 2, ...change })).rejects.toThrow(message);
    expect(snapshot(dir)).toEqual(before);
  });

  test("keeps a long value of a task whole across a resume", async () => {
    const options = setUp({ benchmarks: [counting({ label: "x".repeat(5000) }, { score: failOn("t0") })] });
    const [{ dir }] = await evalSet(options);
    await evalSet({ ...options, benchmarks: [counting({ label: "x".repeat(5000) })] });
    expect((await openRun(dir).outcomes())[0].task.label).toHaveLength(5000);
  });

  test("refuses a second writer of the folder", async () => {
    let release;
    const gate = new Promise((resolve) => (release = resolve));
    const options = setUp({ models: [counter(() => gate)] });
    const first = evalSet(options);
    await vi.waitUntil(() => existsSync(join(options.logDir, "counting_test-counter/manifest.json")), 30_000);
    await expect(evalSet(options)).rejects.toThrow("in use by another process");
    const run = openRun(join(options.logDir, "counting_test-counter"));
    expect(run.isLive()).toBe(true);
    release();
    expect(await first).toMatchObject([{ scored: 2 }]);
    expect(run.isLive()).toBe(false);
  });

  test("drops a torn last line, wherever the journal was cut", async () => {
    const options = setUp({ limit: 1 });
    const [{ dir }] = await evalSet(options);
    const [path] = openRun(dir).journals();
    const whole = readFileSync(path);
    for (let cut = 0; cut < whole.length; cut += 97) {
      writeFileSync(path, whole.subarray(0, cut));
      expect(await evalSet(options)).toMatchObject([{ scored: 1, mean: 0.3, usage: { outputTokens: 40 } }]);
      expect(readEpisode(path).results).toHaveLength(1);
    }
  });

  test.each([
    [(lines) => lines.with(2, lines[2].slice(0, 30)), "line 3 is damaged"],
    [(lines) => lines.with(3, '{"type":"step","at":""}'), "line 4 is damaged"],
    [(lines) => lines.toSpliced(2, 1), "model call 1 is missing"],
  ])("reports damage elsewhere, and overwrites nothing: %#", async (damage, message) => {
    const options = setUp();
    const [{ dir }] = await evalSet(options);
    const [path] = openRun(dir).journals();
    writeFileSync(path, damage(readFileSync(path, "utf8").split("\n")).join("\n"));
    const before = snapshot(dir);
    await expect(evalSet({ ...options, epochs: 2 })).rejects.toThrow(message);
    expect(snapshot(dir)).toEqual(before);
  });
});

describe("a stored run", () => {
  test("reads the same after an editor added a BOM and CRLF, and took the last newline", async () => {
    const [{ dir }] = await evaluate(setUp());
    const before = await openRun(dir).outcomes();
    for (const path of [join(dir, "manifest.json"), ...openRun(dir).journals()]) {
      writeFileSync(path, `\uFEFF${readFileSync(path, "utf8").trimEnd().replaceAll("\n", "\r\n")}`);
    }
    await rescore({ dir, benchmark: counting() });
    expect(await openRun(dir).outcomes()).toEqual(before);
  });

  test("does not count a copy of a journal", async () => {
    const [{ dir }] = await evaluate(setUp());
    const [path] = openRun(dir).journals();
    for (const ending of [".1 (copy).jsonl", " copy.1.jsonl"]) copyFileSync(path, path.replace(".1.jsonl", ending));
    expect(await openRun(dir).outcomes()).toHaveLength(2);
  });

  test("of a later format is refused", async () => {
    const [{ dir }] = await evaluate(setUp());
    writeFileSync(join(dir, "manifest.json"), JSON.stringify({ ...openRun(dir).manifest, format: 99 }));
    expect(() => openRun(dir)).toThrow("upgrade Trialyard");
  });

  test("skims to what a whole reading gives, finished or not", async () => {
    const [{ dir }] = await evaluate(setUp({ benchmarks: [counting({ tasks: 3 }, { score: failOn("t1") })] }));
    const run = openRun(dir);
    appendFileSync(run.journals()[2], '{"type":"res');
    expect(run.journals().map((path) => skimEpisode(path, run.manifest))).toMatchObject(
      (await run.outcomes()).map((outcome) => ({ ...outcome, turns: 4 })),
    );
  });
});

describe("rescore", () => {
  test("scores saved artifacts with no model, and keeps the earlier scores", async () => {
    const [{ dir }] = await evaluate(setUp());
    const benchmark = counting({ goal: 5 }, { prepare: () => Promise.reject(new Error("not wanted")) });
    expect(await rescore({ dir, benchmark })).toMatchObject({ rescored: 2, previousMean: 0.3, mean: 0.6 });
    const { results } = readEpisode(openRun(dir).journals()[0]);
    expect(results.map(({ scores }) => scores.sum.value)).toEqual([0.3, 0.6]);
  });

  test("leaves a score standing where scoring fails", async () => {
    const [{ dir }] = await evaluate(setUp());
    const summary = await rescore({ dir, benchmark: counting({}, { score: failOn("t0") }) });
    expect(summary).toMatchObject({ rescored: 1, failed: 1, scored: 2, problems: [{ task: "t0", count: 1 }] });
  });

  const flaky = { score: failOn("t0") };
  const full = (name, version, check) => [
    { name, version, score: async (task) => (await check?.(task), { value: 1 }) },
  ];
  test.each([
    ["scorer", { benchmark: counting(), scorers: full("full", "1", flaky.score) }],
    ["version", { benchmark: counting(), scorers: full("sum", "2", flaky.score) }],
    ["option", { benchmark: counting({ goal: 3 }, flaky) }],
  ])("never mixes in a score by an earlier %s, and can go back to it", async (_, change) => {
    const [{ dir }] = await evaluate(setUp());
    expect(await rescore({ dir, ...change })).toMatchObject({ scored: 1, errored: 1, mean: 1 });
    const run = openRun(dir);
    const skimmed = run.journals().map((path) => skimEpisode(path, run.manifest));
    for (const outcomes of [await run.outcomes(), skimmed]) {
      expect(outcomes.map(({ result }) => headlineScore(result))).toEqual([undefined, 1]);
    }
    expect(await rescore({ dir, benchmark: counting({}, flaky) })).toMatchObject({ scored: 2, mean: 0.3 });
  });

  test("that stopped halfway is finished by evalSet, with no model", async () => {
    const options = setUp();
    const [{ dir }] = await evalSet(options);
    await rescore({ dir, benchmark: counting(), scorers: full("sum", "2", flaky.score) });
    expect(await evalSet({ ...options, scorers: full("sum", "2") })).toMatchObject([{ scored: 2, mean: 1 }]);
    expect(options.models[0].calls).toBe(8);
  });

  test("with another option keeps the run from growing until it is undone", async () => {
    const options = setUp();
    const [{ dir }] = await evalSet(options);
    await rescore({ dir, benchmark: counting({ goal: 5, tasks: 3 }) });
    expect(openRun(dir).manifest).toMatchObject({
      benchmark: { options: { goal: 10, tasks: 3 } },
      scoringOptions: { goal: 5 },
    });
    await expect(evalSet(options)).rejects.toThrow("the scorer's option goal was 5 and is now 10. Score it again");
    await expect(evalSet({ ...options, benchmarks: [counting({ goal: 5 })] })).rejects.toThrow("option goal was 10");
    await rescore({ dir, benchmark: counting() });
    expect(await evalSet({ ...options, epochs: 2 })).toMatchObject([{ scored: 4, mean: 0.3 }]);
  });
});

describe("for a benchmark's author", () => {
  test("tasks may come as a promise", async () => {
    const benchmarks = [{ ...counting(), tasks: async () => [{ id: "late" }] }];
    expect(await evaluate(setUp({ benchmarks }))).toMatchObject([{ scored: 1 }]);
  });

  test("a definition is told from its benchmark", async () => {
    await expect(evaluate(setUp({ benchmarks: [countingBenchmark()] }))).rejects.toThrow("create(options)");
  });

  test("a bug is reported with its place", async () => {
    const [{ problems }] = await evaluate(setUp({ benchmarks: [counting({}, { score: (task) => task.trim() })] }));
    expect(problems[0].message).toMatch(/trim is not a function, at .*evaluate\.test\.ts:\d+/);
  });
});
