// Copies the built packages to where an install from a git URL finds them, since they may be on no registry.
// Their own libraries are the root's dependencies.
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";

rmSync("bundle", { recursive: true, force: true });
for (const name of readdirSync("packages")) {
  const { files } = JSON.parse(readFileSync(`packages/${name}/package.json`, "utf8"));
  for (const file of ["package.json", ...files]) {
    cpSync(`packages/${name}/${file}`, `bundle/node_modules/@trialyard/${name}/${file}`, { recursive: true });
  }
}
