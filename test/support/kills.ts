import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { deriveSeed, findRuns, openRun } from "@trialyard/core";
import { startScriptedServer } from "@trialyard/core/testing";
import { expect, vi } from "vitest";
import { runCli, startCli } from "../../test-support/cli.js";
import { descendantsOf, isRunning } from "../../test-support/processes.js";
import { tempDir } from "../../test-support/temp-dir.js";
import { OPTIONS, readEpisodes, replyTo } from "./two-benchmarks.js";

/** Kills a run of both benchmarks at seeded moments, and holds it against an unbroken one. */
export async function checkKills(kills: number) {
  const server = await startScriptedServer((request) => ({ ...toObject(replyTo(request)), delayMs: 60 }));
  const command = (logDir: string) => [
    ...[
      "eval-set",
      "discovery",
      "frontier_cs_algorithmic",
      ...Object.values(OPTIONS).flat(),
      "--sample-id",
      "world-01-limited,golomb-ruler",
    ],
    ...[
      "--model",
      "openai-compatible/m",
      "--model-base-url",
      server.url,
      "--epochs",
      String(kills),
      "--max-sandboxes",
      "2",
      "--max-tasks",
      "2",
      "--log-dir",
      logDir,
    ],
  ];
  const [unbroken, broken] = [tempDir(), tempDir()];
  expect(await runCli(command(unbroken))).toMatchObject({ status: 0 });
  const calls = server.requests.length;
  const journalled = () =>
    findRuns(broken)
      .flatMap((dir) => openRun(dir).journals())
      .filter(existsSync)
      .reduce((sum, path) => sum + readFileSync(path, "utf8").split('"type":"completion"').length - 1, 0);

  for (let kill = 0; kill < kills; kill++) {
    const [asked, kept] = [server.requests.length, journalled()];
    const { child, done } = startCli(command(broken));
    // Most kills fall among the turns, and some in the start-up and the replay before them.
    if (kill % 5 !== 4)
      await vi.waitFor(() => expect(server.requests.length).toBeGreaterThan(asked), { timeout: 120_000, interval: 5 });
    await sleep(deriveSeed("kill", kill) % 500);
    const descendants = descendantsOf(child.pid!);
    child.kill("SIGKILL");
    expect((await done).status).toBeNull();
    await vi.waitFor(() => expect(descendants.filter(isRunning)).toEqual([]), 20_000);
    // Only the calls in flight are lost: one for each of the two episodes under way.
    expect(server.requests.length - asked - (journalled() - kept)).toBeLessThanOrEqual(2);
  }
  const [asked, kept] = [server.requests.length, journalled()];
  expect(await runCli(command(broken))).toMatchObject({ status: 0 });
  expect([server.requests.length - asked, journalled()]).toEqual([calls - kept, calls]);
  const episodes = await readEpisodes(broken);
  expect(episodes).toEqual(await readEpisodes(unbroken));
  expect([episodes.length, new Set(episodes.map(({ score }) => score)).size > 2]).toEqual([2 * kills, true]);
  await server.close();
  return { calls, paidTwice: server.requests.length - 2 * calls };
}

function toObject<T>(reply: string | T) {
  return typeof reply === "string" ? { text: reply } : reply;
}
