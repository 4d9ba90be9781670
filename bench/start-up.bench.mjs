// `trialyard --help` against an empty Node program.
import { execFileSync } from "node:child_process";
import { medianMs, TRIALYARD } from "./measure.mjs";

const empty = await medianMs(21, () => execFileSync(process.execPath, ["-e", ""]));
const help = await medianMs(21, () => execFileSync(TRIALYARD[0], [TRIALYARD[1], "--help"]));
console.log(
  `--help takes ${(help / empty).toFixed(2)}× an empty program (${help.toFixed(0)} and ${empty.toFixed(0)} ms)`,
);
