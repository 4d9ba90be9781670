// Type-checks the source, without tests: TypeScript, and the Python that the packages ship.
import { dirname } from "node:path";
import { projectFiles, runAll } from "./checks.mjs";
import { pythonWith } from "./python-env.mjs";

const mypy = [await pythonWith(["mypy==1.18.2"]), "-m", "mypy", "--ignore-missing-imports", "--disallow-untyped-defs"];
// A folder at a time, since each is a program of its own and file names repeat between them.
const folders = new Set(projectFiles("packages/*/assets/*.py", "examples/*.py").map(dirname));
runAll([
  ...projectFiles("tsconfig.json", "packages/*/src/**/tsconfig.json").map((project) => ["npx", "tsc", "-p", project]),
  ...[...folders].map((folder) => [...mypy, ...projectFiles(`:(glob)${folder}/*.py`)]),
]);
