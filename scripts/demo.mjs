// What `npm start` shows. It needs no key, and downloads no data.
import { spawnSync } from "node:child_process";
import { evaluate, headlineScore, openRun } from "@trialyard/core";
import { discovery } from "@trialyard/discovery";
import { createSandboxProvider } from "@trialyard/sandbox";

const logDir = "logs/demo";

console.log("Frontier-CS: a bundled baseline on three small problems, one of them interactive.\n");
const judged = spawnSync(
  process.execPath,
  [
    "packages/cli/dist/bin.js",
    "eval",
    "frontier_cs_algorithmic",
    "--model",
    "baseline/demo",
    "-T",
    "data=demo",
    "--log-dir",
    logDir,
  ],
  { stdio: "inherit" },
);
if (judged.status !== 0) process.exit(judged.status ?? 1);

console.log(
  "\nDiscovery: a scripted analyst in three simulated biobanks. The first run installs Python's scientific stack.",
);
const benchmark = discovery.create({ worlds: 3, budget: "full_program" });
const sandboxes = createSandboxProvider();
const [run] = await evaluate({ benchmarks: [benchmark], models: ["baseline/analyst"], sandboxes, logDir }).finally(() =>
  sandboxes.close(),
);
for (const { message } of run.problems) console.error(message);
if (run.scored < run.episodes) process.exit(1);
for await (const record of openRun(run.dir).episodes()) {
  console.log(`\n${record.task.cluster}: score ${headlineScore(record.result).toFixed(3)}`);
  const [{ columns, rows }] = benchmark.analysis.episode(record).panels;
  for (const row of [columns, ...rows])
    console.log(`  ${row.map((cell, column) => (cell.text ?? cell).padEnd([11, 30, 0][column])).join("")}`);
}
console.log(`\nMean ${run.mean.toFixed(3)}. To read the episodes: npx trialyard view ${logDir}`);
