import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "@trialyard/core";

const TEMPLATE = fileURLToPath(new URL("../assets/template", import.meta.url));
const BIN = fileURLToPath(new URL("../dist/bin.js", import.meta.url));
const TEMPLATE_FILES = ["README.md", "src/index.js", "test/benchmark.test.js"];

export function run(folder: string): void {
  const dir = resolve(folder);
  const name = basename(dir);
  if (!/^[a-z0-9][a-z0-9._-]*$/.test(name)) {
    throw new InputError(
      `${name} cannot name a package; use lower-case letters, digits, dots, hyphens and underscores`,
    );
  }
  if (existsSync(dir) && !(statSync(dir).isDirectory() && readdirSync(dir).length === 0)) {
    throw new InputError(`${folder} exists and is not an empty folder; choose another name`);
  }
  const inFolder = (path: string): string => {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    return join(dir, path);
  };

  // Links to our own copies make the package run with no install and no network.
  const core = createRequire(import.meta.url).resolve("@trialyard/core/package.json");
  const libraries = { "@trialyard/core": core, zod: createRequire(core).resolve("zod/package.json") };
  const dependencies: Record<string, string> = {};
  for (const [library, manifest] of Object.entries(libraries)) {
    dependencies[library] = `^${JSON.parse(readFileSync(manifest, "utf8")).version}`;
    symlinkSync(dirname(manifest), inFolder(`node_modules/${library}`), "dir");
  }
  symlinkSync(BIN, inFolder("node_modules/.bin/trialyard"));

  const manifest = { name, version: "0.1.0", type: "module", exports: "./src/index.js", files: ["src"] };
  const scripts = { test: "node --test" };
  writeFileSync(inFolder("package.json"), `${JSON.stringify({ ...manifest, scripts, dependencies }, null, 2)}\n`);
  writeFileSync(inFolder(".gitignore"), "node_modules/\nlogs/\n");
  for (const file of TEMPLATE_FILES) {
    writeFileSync(inFolder(file), readFileSync(join(TEMPLATE, file), "utf8").replaceAll("{{name}}", name));
  }
  const quoted = /^[\w./-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`;
  process.stdout.write(
    `Wrote ${folder}. Next:\n  cd ${quoted}\n  npm test\n  npx trialyard eval . --model baseline/bisect\n`,
  );
}
