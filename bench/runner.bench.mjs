// The runner's own cost: against Inspect AI on the same episodes, and as a run grows.
// usage: npm run bench -- runner [--inspect PYTHON_WITH_INSPECT_AI_AND_OPENAI] [--episodes 1000] [--large 100000]
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { findRuns, openRun } from "@trialyard/core";
import { startScriptedServer } from "@trialyard/core/testing";
import { measure, TRIALYARD } from "./measure.mjs";

const TURNS = 5;
const { values: flags } = parseArgs({
  strict: false,
  options: {
    inspect: { type: "string" },
    episodes: { type: "string", default: "1000" },
    large: { type: "string", default: "100000" },
  },
});
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "trialyard-bench-"));

let requests = 0;
const server = await startScriptedServer(
  ({ turn, messages }) => {
    requests++;
    const add = { name: "add", arguments: { a: turn, b: 1 } };
    return { toolCalls: [turn < TURNS - 1 ? add : { name: "submit", arguments: { answer: messages.at(-1).text } }] };
  },
  { record: false },
);

/** Measures a command that must make every request of `episodes` episodes. */
async function play(episodes, argv) {
  requests = 0;
  const measured = await measure(argv);
  assert.equal(requests, episodes * TURNS);
  return measured;
}

async function ours(episodes, logDir) {
  const measured = await play(episodes, [
    ...[...TRIALYARD, "eval", here("runner/adding.mjs"), "--json"],
    ...["--model", "openai-compatible/model", "--model-base-url", server.url, "-T", `episodes=${episodes}`],
    ...["--log-dir", logDir],
  ]);
  const [{ scored, mean }] = JSON.parse(measured.stdout).runs;
  assert.deepEqual([scored, mean], [episodes, 1]);
  return measured;
}

const describe = ({ cpuSeconds, peakMegabytes }) => `${cpuSeconds.toFixed(1)} CPU s, ${peakMegabytes.toFixed(0)} MB`;

try {
  const episodes = Number(flags.episodes);
  const small = await ours(episodes, join(scratch, "small"));
  console.log(`${episodes} episodes of ${TURNS} turns: ${describe(small)}`);
  if (flags.inspect) {
    const peer = await play(episodes, [
      flags.inspect,
      here("runner/adding.py"),
      server.url,
      `${episodes}`,
      join(scratch, "peer"),
    ]);
    const [version, ...outcome] = peer.stdout.trim().split(" ");
    assert.deepEqual(outcome.map(Number), [episodes, 1]);
    console.log(
      `Inspect AI ${version}: ${describe(peer)}, ${(peer.cpuSeconds / small.cpuSeconds).toFixed(1)}x our CPU time`,
    );
  } else console.log("Left out: the comparison with Inspect AI, which needs --inspect.");

  const many = Number(flags.large);
  if (many > 0) {
    const large = await ours(many, join(scratch, "large"));
    const growth = large.cpuSeconds / many / (small.cpuSeconds / episodes);
    console.log(
      `${many} episodes: ${describe(large)}; CPU time per episode is ${growth.toFixed(2)}x that of the small run`,
    );
    const ended = openRun(findRuns(join(scratch, "large"))[0])
      .journals()
      .map((path) => statSync(path).mtimeMs)
      .sort((a, b) => a - b);
    const tenth = (n) => ended[Math.floor((n * many) / 10) - 1] - ended[Math.floor(((n - 1) * many) / 10)];
    console.log(`The last tenth took ${(tenth(10) / tenth(2)).toFixed(2)}x the wall time of the second.`);
  }
} finally {
  await server.close();
  rmSync(scratch, { recursive: true });
}
