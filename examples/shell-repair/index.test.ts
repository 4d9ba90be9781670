import { headlineScore, Session } from "@trialyard/core";
import { checkBenchmark } from "@trialyard/core/testing";
import { expect, test } from "vitest";
import { sandboxes } from "../../test-support/sandboxes.js";
import definition from "./index.js";

const benchmark = definition.create();

test("keeps the contract of a benchmark", async () => {
  expect(await checkBenchmark({ benchmark, sandboxes })).toBe(4);
});

test("pays for the share of checks that pass", async () => {
  const play = async (task) =>
    headlineScore(await Session.play({ benchmark, task, sandboxes, policy: benchmark.baselines.folklore }));
  expect(await Promise.all(benchmark.tasks().map(play))).toEqual([1, 0.4]);
});
