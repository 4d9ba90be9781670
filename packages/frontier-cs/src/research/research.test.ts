import { SkipError } from "@trialyard/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { writeTree } from "../../../../test-support/files.js";
import { host } from "../../../../test-support/sandboxes.js";
import { frontierCsResearch, loadProblem } from "../index.js";
import { declaredRequirements } from "./config.js";
import { readScore } from "./score.js";

const read = (stdout: string, file?: string) => readScore(stdout, file, { leavesResult: true });
const failure = { failure: expect.any(String) };

describe("reading a score", () => {
  test.each([
    [
      "a solution prints 100 and raises, or prints at exit",
      "0.0 0.0\n100\n",
      '{"summary": {"mean_score": 0}}',
      failure,
    ],
    ["a digit without a newline joins the score", "90\n", '{"score": 0}', failure],
    ["the unbounded value is -inf", "12.5 -inf\n", '{"score": 12.5}', { score: 12.5, unbounded: 12.5 }],
    ["exponents", "5e-05 1E2\n", '{"score": 0.00005}', { score: 0.00005, unbounded: 100 }],
    ["the file holds bare NaN", "7\n", '{"note": "NaN", "loss": NaN, "x": -Infinity, "score": 7}', { score: 7 }],
    ["a print spoils the wrapper's JSON, or a syntax error", "Traceback\n", undefined, failure],
    ["imagenet_pareto's 40 with no result file", "40.0\n", undefined, failure],
    ["the wrappers' -10000", "-10000\n", '{"score": -10000}', failure],
    ["a score that is no number", "nan\n", '{"score": NaN}', failure],
    ["-1e9 is a marker", "0 -1000000000.0\n", '{"combined_score": -1e9}', { score: 0, unbounded: 0 }],
    [
      "only the bounded score is printed last",
      "100 130\n[done]\n100\n",
      '{"score": 100, "score_unbounded": 130}',
      { score: 100, unbounded: 130 },
    ],
    ["an unclamped score", "104\n", '{"score": 104}', { score: 100, unbounded: 104 }],
  ])("%s", (_, stdout, file, expected) => {
    expect(read(stdout, file)).toMatchObject(expected);
  });

  test("whatever is printed, the score is the file's or a failure", () => {
    fc.assert(
      fc.property(
        fc.double({ min: 0, max: 100, noNaN: true }),
        fc.oneof(fc.string(), fc.double().map(String)),
        (score, extra) => {
          const reading = read(`${score}\n${extra}`, JSON.stringify({ score }));
          expect("failure" in reading || Math.abs(reading.score - score) < 0.006).toBe(true);
          expect(read(`${extra}\n${score}\n`, JSON.stringify({ score }))).toMatchObject({ score });
        },
      ),
    );
  });
});

const EVALUATOR = `import json, runpy
score = runpy.run_path("/work/execution_env/solution_env/solution.py")["SCORE"] + float(open("../common/bonus").read()) + float(open("made").read())
json.dump({"score": score}, open("results.json", "w"))
print(score)`;
const problem = (id: string, more: Record<string, string> = {}) =>
  Object.fromEntries(
    Object.entries({
      readme: "Set SCORE.",
      "evaluator.py": EVALUATOR,
      "evaluate.sh": "python evaluator.py",
      "set_up_env.sh": "echo 2 > made",
      "config.yaml": '{"tag": "ai"}',
      ...more,
    }).map(([name, text]) => [`research/problems/${id}/${name}`, text]),
  );
const dataDir = writeTree({
  "research/problems/new/common/bonus": "1",
  ...problem("new/plain"),
  ...problem("new/quick", { "config.yaml": "runtime: {timeout_seconds: 1}" }),
  ...problem("new/no_set_up", { "set_up_env.sh": "echo cannot unpack >&2; exit 1" }),
  ...problem("new/no_package", {
    "config.yaml": "dependencies: {uv_project: .}",
    "pyproject.toml": '[project]\ndependencies = ["six==0.0.404"]',
  }),
  ...problem("new/gpu", { "config.yaml": "runtime: {docker: {gpu: true}}" }),
  ...problem("new/socket", { "config.yaml": "runtime: {docker: {dind: true}}" }),
  ...problem("new/cpp", {
    "config.yaml": "runtime: {language: cpp}",
    "evaluate.sh": "g++ /work/execution_env/solution_env/solution.cpp && ./a.out",
  }),
  ...problem("llm_sql/small"),
  ...problem("cloudcast", {
    "set_up_env.sh": "",
    "evaluator.py": "import absent_package",
    "evaluate.sh": "python evaluator.py || echo 0",
  }),
});
const judge = async (id: string, source: string) => (await loadProblem(dataDir, id)).judge(source, host);

describe("an evaluator", () => {
  test("of an unknown family runs by the common contract, in either language", async () => {
    expect(await judge("new/plain", "SCORE = 40")).toMatchObject({ score: 0.43, verdict: "partial" });
    expect(await judge("new/cpp", '#include <cstdio>\nint main() { puts("25 150"); }')).toMatchObject({
      score: 0.25,
      scoreUnbounded: 1.5,
    });
  });

  test.each([
    [
      "numbers on stderr",
      "import sys, atexit; SCORE = -3; atexit.register(lambda: print('40 50', file=sys.stderr))",
      "wrong_answer",
    ],
    ["a score printed at exit", "import atexit; SCORE = 0; atexit.register(print, 100)", "runtime_error"],
    ["a changed evaluator", "SCORE = 90; open('../common/bonus', 'w').write('5')", "runtime_error"],
    ["a syntax error", "def", "runtime_error"],
  ])("gives 0 for %s", async (_, source, verdict) => {
    expect(await judge("new/plain", source)).toMatchObject({
      score: 0,
      verdict,
      notes: { flags: source.includes("atexit") ? ["exit hook"] : [] },
    });
  });

  test("gives 0 at its time limit", async () => {
    expect(await judge("new/quick", "import time; time.sleep(100)")).toMatchObject({ score: 0, verdict: "time_limit" });
  });

  test.each([
    ["new/no_set_up", /set_up_env\.sh failed.*cannot unpack/],
    ["new/no_package", /cannot install six==0\.0\.404/],
    ["llm_sql/small", /movies\.csv is missing/],
    ["cloudcast", /known-good solution too \(No module named 'absent_package'\)/],
  ])("of %s is an error, and no 0", async (id, message) => {
    await expect(judge(id, "SCORE = 1")).rejects.toThrow(message);
  });
});

test("problems that want a GPU or the Docker socket are left out, with reasons", async () => {
  const excluded = (options: object) => frontierCsResearch.create({ data: dataDir, ...options }).excluded!(host);
  expect(await excluded({})).toEqual([
    { id: "new/gpu", reason: expect.stringContaining("include_gpu_problems") },
    { id: "new/socket", reason: expect.stringContaining("Docker socket") },
  ]);
  expect(await excluded({ include_gpu_problems: true })).toHaveLength(1);
  await expect(judge("new/socket", "SCORE = 1")).rejects.toThrow(SkipError);
});

test("packages are read in Poetry's form too", () => {
  const toml =
    '[tool.poetry.dependencies]\npython = "^3.10"\na = {version = ">=2,<3"}\nb = "^1.2"\nc = "*"\nd = {version = "1", optional = true}\ne = "4.0"';
  expect(declaredRequirements(toml)).toEqual(["a>=2,<3", "b>=1.2", "c", "e==4.0"]);
});
