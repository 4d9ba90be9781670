import { setTimeout as sleep } from "node:timers/promises";
import { openRun } from "@trialyard/core";
import { startScriptedServer } from "@trialyard/core/testing";
import { afterEach, describe, expect, test, vi } from "vitest";
import { available } from "../test-support/available.js";
import { runCli, startCli } from "../test-support/cli.js";
import { tempDir } from "../test-support/temp-dir.js";
import { REDIS, startRedis } from "./support/redis.js";
import { OPTIONS, readEpisodes, replyTo } from "./support/two-benchmarks.js";

const started: ReturnType<typeof startCli>[] = [];
const start = (args: string[], env = {}) => started[started.push(startCli(args, { env, cwd: tempDir() })) - 1];
afterEach(() => {
  for (const { child } of started.splice(0)) child.kill("SIGKILL");
});

describe.runIf(available(REDIS, "redis-server or valkey-server"))("a queue", () => {
  test.each([true, false])(
    "loses nothing as a worker, the coordinator and the server (durable: %s) die in turn",
    async (durable) => {
      const redis = await startRedis({ durable });
      let delayMs = 0;
      const model = await startScriptedServer(async (request) => (await sleep(delayMs), replyTo(request)));
      const command = (logDir: string) => [
        "eval-set",
        "discovery",
        ...OPTIONS.discovery,
        "-T",
        "worlds=1",
        "--epochs",
        "10",
        "--model",
        "openai-compatible/m",
        "--model-base-url",
        model.url,
        "--log-dir",
        logDir,
        "--json",
      ];
      const [alone, queued] = [tempDir(), tempDir()];
      await runCli(command(alone));
      model.requests.length = 0;
      delayMs = 300;
      const worker = () =>
        start(["worker", "--queue", redis.url, "--max-sandboxes", "2", "--silence", "3"], {
          OPENAI_COMPATIBLE_API_KEY: "the-workers-key",
        });
      const coordinator = () => start([...command(queued), "--queue", redis.url]);
      const afterCalls = (count: number) =>
        vi.waitFor(() => expect(model.requests.length).toBeGreaterThanOrEqual(count), {
          timeout: 120_000,
          interval: 10,
        });

      const [doomed, first] = [worker(), coordinator()];
      await afterCalls(5);
      doomed.child.kill("SIGKILL");
      const survivor = worker();
      await afterCalls(13);
      first.child.kill("SIGKILL");
      await afterCalls(19);
      const second = coordinator();
      // Until the coordinator has caught up, the server holds the only copy of the latest replies.
      const fetched = async () => (await readEpisodes(queued)).flatMap(({ outputs }) => outputs).length;
      await vi.waitFor(async () => expect(await fetched()).toBeGreaterThanOrEqual(28), 120_000);

      await redis.kill();
      await sleep(1000);
      await redis.start();

      const { status, stdout, stderr } = await second.done;
      expect(status, stderr).toBe(0);
      expect(await readEpisodes(queued)).toEqual(await readEpisodes(alone));
      // The dead worker's two calls in flight. A server that keeps nothing also loses what was not yet fetched from it.
      expect(model.requests.length).toBeLessThanOrEqual(durable ? 42 : 50);
      expect(model.requests.every(({ headers }) => headers.authorization === "Bearer the-workers-key")).toBe(true);
      expect(openRun(JSON.parse(stdout).runs[0].dir).manifest.environments).toHaveLength(1);
      survivor.child.kill("SIGTERM");
      expect((await survivor.done).status).toBe(0);
      await Promise.all([redis.kill(), model.close()]);
    },
  );

  test("records once an episode that a frozen worker wakes up to finish", async () => {
    const redis = await startRedis({ durable: false });
    const model = await startScriptedServer(async (request) => (await sleep(300), replyTo(request)));
    const logDir = tempDir();
    const worker = () => start(["worker", "--queue", redis.url, "--silence", "2"]);
    const frozen = worker();
    const coordinator = start([
      "eval-set",
      "discovery",
      ...OPTIONS.discovery,
      "--limit",
      "1",
      "--model",
      "openai-compatible/m",
      "--model-base-url",
      model.url,
      "--log-dir",
      logDir,
      "--queue",
      redis.url,
    ]);
    await vi.waitFor(() => expect(model.requests).toHaveLength(2), { timeout: 120_000, interval: 10 });
    frozen.child.kill("SIGSTOP");
    worker();
    await vi.waitFor(() => expect(model.requests.length).toBeGreaterThan(3), { timeout: 120_000, interval: 10 });
    frozen.child.kill("SIGCONT");
    expect((await coordinator.done).status).toBe(0);
    expect(await readEpisodes(logDir)).toMatchObject([{ results: 1, outputs: { length: 4 } }]);
    await Promise.all([redis.kill(), model.close()]);
  });

  test("has a worker load no module but those it was given", async () => {
    const [redis, dir] = [await startRedis({ durable: false }), `${tempDir()}/mine`];
    await runCli(["init", dir]);
    const command = ["eval-set", dir, "--model", "baseline/bisect", "--log-dir", tempDir(), "--queue", redis.url];
    const ignorant = start(["worker", "--queue", redis.url]);
    expect(await runCli(command)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("name the module of the benchmark mine"),
    });
    ignorant.child.kill("SIGTERM");
    await ignorant.done;
    start(["worker", dir, "--queue", redis.url]);
    expect(await runCli(command)).toMatchObject({ status: 0, stdout: expect.stringContaining("1.000") });
    await redis.kill();
    expect(await runCli(command)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("cannot reach the queue"),
    });
  });
});
