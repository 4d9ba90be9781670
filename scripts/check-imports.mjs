// Holds each package to the direction of imports, and to declaring just what it imports.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { projectFiles } from "./checks.mjs";

const MAY_IMPORT = {
  core: [],
  sandbox: ["core"],
  discovery: ["core"],
  "frontier-cs": ["core"],
  cli: ["core", "sandbox", "discovery", "frontier-cs"],
};
const CORE_MAIN_ENTRY = ["p-limit", "simple-statistics", "zod"];

const importsOf = (file) => ts.preProcessFile(readFileSync(file, "utf8")).importedFiles.map(({ fileName }) => fileName);
const librariesIn = (specifiers) =>
  new Set(specifiers.flatMap((name) => (/^(\.|node:)/.test(name) ? [] : /^(@[^/]+\/)?[^/]+/.exec(name)[0])));
const manifestOf = (name) => JSON.parse(readFileSync(`packages/${name}/package.json`, "utf8"));
const root = JSON.parse(readFileSync("package.json", "utf8"));
const faults = [];

for (const [name, allowed] of Object.entries(MAY_IMPORT)) {
  const { dependencies = {}, peerDependencies = {}, devDependencies = {} } = manifestOf(name);
  // The report's page is bundled, so its libraries are not the package's.
  const files = projectFiles(`packages/${name}/src/*.ts`).filter(
    (file) => !/\.(test|check)\.ts$|\/browser\//.test(file),
  );
  const imported = librariesIn(files.flatMap(importsOf));
  // The command line supplies the optional peers of core.
  const supplied = name === "cli" ? Object.keys(manifestOf("core").peerDependencies) : [];
  for (const library of imported) {
    const typesOnly = library === "@ai-sdk/provider" && library in devDependencies;
    if (library.startsWith("@trialyard/") && !allowed.includes(library.slice("@trialyard/".length)))
      faults.push(`${name} may not import ${library}`);
    else if (!(library in dependencies || library in peerDependencies || typesOnly))
      faults.push(`${name} imports ${library} and does not declare it`);
  }
  for (const library of Object.keys({ ...dependencies, ...peerDependencies })) {
    if (!imported.has(library) && !supplied.includes(library) && !library.startsWith("@types/"))
      faults.push(`${name} declares ${library} and does not import it`);
  }
  for (const [library, range] of Object.entries(dependencies)) {
    if (/^@(trialyard|types)\//.test(library) || root.dependencies[library] === range) continue;
    faults.push(`the root must depend on ${library}@${range} too, for installs from a git URL`);
  }
  for (const library of supplied) if (!(library in dependencies)) faults.push(`cli does not supply ${library}`);
  for (const file of files) {
    const outside = importsOf(file).find(
      (path) => path.startsWith(".") && !join(file, "..", path).startsWith(`packages/${name}/`),
    );
    if (outside) faults.push(`${file} reaches out of its package, to ${outside}`);
  }
}

const chunks = new Set(["./index.js"]);
for (const chunk of chunks) {
  const specifiers = importsOf(join("packages/core/dist", chunk));
  for (const path of specifiers) if (path.startsWith(".")) chunks.add(path);
  for (const library of librariesIn(specifiers))
    if (!CORE_MAIN_ENTRY.includes(library)) faults.push(`the main entry of core loads ${library}`);
}

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
