// Runs `bench/NAME.bench.mjs`. Each takes its own flags, and reports ratios measured within one run.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

const SUFFIX = ".bench.mjs";
const folder = fileURLToPath(new URL(".", import.meta.url));
const known = readdirSync(folder)
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length));
const args = process.argv.slice(2);
const chosen = args[0] && !args[0].startsWith("-") ? [args.shift()] : known;

for (const name of chosen) {
  if (!known.includes(name)) {
    console.error(`usage: npm run bench -- [${known.join("|")}] [flags]`);
    process.exit(2);
  }
  console.log(`\n== ${name} ==`);
  const { status } = spawnSync(process.execPath, [folder + name + SUFFIX, ...args], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
