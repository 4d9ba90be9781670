// Checks the built packages as their users get them.
import { readdirSync } from "node:fs";
import { runAll } from "./checks.mjs";

const packages = readdirSync("packages").map((name) => `packages/${name}`);
runAll([
  ["node", "scripts/check-imports.mjs"],
  ["node", "scripts/api-report.mjs"],
  ...packages.map((dir) => ["npx", "publint", "--strict", dir]),
  // The command line exports nothing, and so has no types.
  ...packages
    .filter((dir) => dir !== "packages/cli")
    .map((dir) => ["npx", "attw", "--pack", dir, "--profile", "esm-only", "--quiet"]),
]);
