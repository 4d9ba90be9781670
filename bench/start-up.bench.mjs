// How long `trialyard --help` takes, against an empty Node program.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const programs = {
  empty: ["-e", ""],
  help: [fileURLToPath(new URL("../packages/cli/dist/bin.js", import.meta.url)), "--help"],
};
const times = { empty: [], help: [] };
for (let round = 0; round < 21; round++) {
  for (const [name, args] of Object.entries(programs)) {
    const startedAt = performance.now();
    execFileSync(process.execPath, args);
    times[name].push(performance.now() - startedAt);
  }
}
const [empty, help] = Object.values(times).map((list) => list.sort((a, b) => a - b)[10]);
console.log(
  `--help takes ${(help / empty).toFixed(2)}x an empty program (medians: ${help.toFixed(0)} and ${empty.toFixed(0)} ms)`,
);
