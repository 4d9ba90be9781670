// The fixtures were stored by release 0.1.0. They are never changed or written again: a new format adds its own.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findRuns, openRun, summarise } from "@trialyard/core";
import { openWorld, scoreSubmission } from "@trialyard/discovery";
import { expect, test } from "vitest";
import { runCli } from "../test-support/cli.js";
import { tempDir } from "../test-support/temp-dir.js";

const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

test("runs of format 1 open whole, and can be reported, exported and scored again", async () => {
  const dir = tempDir();
  cpSync(fixture("run-format-1"), dir, { recursive: true });
  const runs = findRuns(dir).map((path) => openRun(path));
  const expected = [
    { scored: 2, errored: 1, unfinished: 0, mean: 0.175 },
    { scored: 2, errored: 0, unfinished: 1, mean: expect.any(Number) },
  ];
  const summaries = await Promise.all(runs.map(async (run) => summarise(await run.outcomes(), run.manifest)));
  expect(summaries).toMatchObject(expected);
  const turns = [];
  for await (const episode of runs[0].episodes()) turns.push(episode.turns.length);
  expect(turns).toEqual([2, 0, 2]);

  expect(await runCli(["report", dir, "--out", join(dir, "report.html")])).toMatchObject({ status: 0, stderr: "" });
  expect(await runCli(["export", dir, "--format", "inspect", "--out", join(dir, "out")])).toMatchObject({ status: 0 });
  const rescored = JSON.parse((await runCli(["score", dir, "--json"])).stdout).runs;
  expect(rescored).toMatchObject(summaries.map(({ mean }) => ({ mean, rescored: 2, failed: 0 })));
});

test("a world of format 1 opens, with its truth and its experiments", async () => {
  const world = await openWorld(fixture("world-format-1"));
  const { truth } = world;
  expect(truth).toMatchObject({ participants: 200, pairs: [{ kind: "A9", causal: "PROT_0157", twin: "PROT_0002" }] });
  expect(world.knockdown("PROT_0026", 1).imagingNow.effect).toBeCloseTo(-0.427971, 6);
  expect(scoreSubmission({ truth, submission: { drivers: truth.drivers, rejected_decoys: truth.decoys } }).total).toBe(
    65,
  );
});

test("a run of format 1 that was scored again with another option keeps both scores", async () => {
  const run = openRun(fixture("rescored-run-format-1"));
  expect(run.manifest).toMatchObject({
    benchmark: { options: { rubric: "published" } },
    scoringOptions: { rubric: "hardened" },
  });
  const headlines = [];
  for await (const { result, results } of run.episodes())
    headlines.push(
      result?.headline,
      results.map(({ headline }) => headline),
    );
  expect(headlines).toEqual(["hardened", ["published", "hardened"]]);
});
