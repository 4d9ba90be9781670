// World generation. --baseline FILE names a numpy generator of the full tabular release, run as `python FILE OUT_DIR`.
// --full adds a full world with images, which needs 6 GB of disk.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { pythonWith } from "../scripts/python-env.mjs";
import { measure, TRIALYARD } from "./measure.mjs";

const { values } = parseArgs({ options: { baseline: { type: "string" }, full: { type: "boolean" } }, strict: false });
const generate = [...TRIALYARD, "world", "generate", "--seed", "1"];

async function row(label, ...argv) {
  const dir = mkdtempSync(join(tmpdir(), "trialyard-bench-"));
  try {
    const used = await measure([...argv, dir]);
    const disk = Number.parseInt(execFileSync("du", ["-sm", dir], { encoding: "utf8" }), 10);
    console.log(
      `${label}: ${used.cpuSeconds.toFixed(1)} s CPU, ${used.wallSeconds.toFixed(1)} s wall, ${used.peakMegabytes.toFixed(0)} MB of memory, ${disk} MiB of disk`,
    );
    return used;
  } finally {
    rmSync(dir, { recursive: true });
  }
}

const ratios = (a, b) =>
  `${(a.cpuSeconds / b.cpuSeconds).toFixed(2)}× the CPU time and ${(a.wallSeconds / b.wallSeconds).toFixed(2)}× the wall time`;

const tabular = await row("full, tables only", ...generate, "--size", "full", "--no-imaging", "--out");
if (values.baseline) {
  const python = await pythonWith(["numpy==2.2.6", "pyarrow==21.0.0"]);
  console.log(`The baseline takes ${ratios(await row("baseline", python, values.baseline), tabular)}.`);
}
const small = await row("small", ...generate, "--out");
console.log(
  `Ten times the participants take ${ratios(await row("small, 60,000 people", ...generate, "--participants", "60000", "--out"), small)}.`,
);
if (values.full) await row("full", ...generate, "--size", "full", "--out");
