// `trialyard --help` against an empty Node program.
import { execFileSync } from "node:child_process";
import { medianMs, TRIALYARD } from "./measure.mjs";

// Node reads these certificates at every start, which pads both times and flatters the ratio.
delete process.env.NODE_EXTRA_CA_CERTS;

const empty = await medianMs(21, () => execFileSync(process.execPath, ["-e", ""]));
const help = await medianMs(21, () => execFileSync(TRIALYARD[0], [TRIALYARD[1], "--help"]));
console.log(
  `--help takes ${(help / empty).toFixed(2)}× an empty program (${help.toFixed(0)} and ${empty.toFixed(0)} ms)`,
);
