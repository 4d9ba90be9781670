import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../../../../test-support/temp-dir.js";
import { buildOnce, countClaims } from "../index.js";

function builder(dir, body) {
  const program = `import fs from "node:fs"; import { buildOnce } from "@trialyard/core";
    await buildOnce({ dir: ${JSON.stringify(dir)}, async build(staging) { ${body} } });`;
  return spawn(process.execPath, ["--input-type=module", "-e", program], { stdio: ["ignore", "pipe", "inherit"] });
}

test("several processes build a folder once", async () => {
  const root = tempDir();
  const body = `fs.appendFileSync("${root}/count", "x"); await new Promise((done) => setTimeout(done, 300));`;
  const exits = await Promise.all([1, 2, 3].map(() => once(builder(join(root, "built"), body), "exit")));
  expect(exits.map(([code]) => code)).toEqual([0, 0, 0]);
  expect(readFileSync(join(root, "count"), "utf8")).toBe("x");
});

test("a killed builder leaves neither a result nor a lock in the way", async () => {
  const dir = join(tempDir(), "built");
  const child = builder(
    dir,
    `fs.writeFileSync(staging + "/half", ""); console.log("begun"); await new Promise((done) => setTimeout(done, 1e5));`,
  );
  await once(child.stdout, "data");
  child.kill("SIGKILL");
  await once(child, "exit");
  expect(existsSync(dir)).toBe(false);
  await buildOnce({ dir, build: async (staging) => writeFileSync(join(staging, "whole"), "") });
  expect(readdirSync(dir)).toEqual(["whole"]);
});

test("a failed build leaves no result", async () => {
  const dir = join(tempDir(), "built");
  await expect(buildOnce({ dir, build: () => Promise.reject(new Error("no space")) })).rejects.toThrow("no space");
  expect(existsSync(dir)).toBe(false);
});

test("a claim from another machine stands until its heartbeat stops", () => {
  const dir = join(tempDir(), "claims");
  const claim = join(dir, "0123456789-1-1.00000000");
  mkdirSync(dir);
  writeFileSync(claim, "");
  expect(countClaims(dir)).toBe(1);
  utimesSync(claim, 0, 0);
  expect(countClaims(dir)).toBe(0);
});
