#!/usr/bin/env node
// The repository's own `trialyard`: the workspace's in a clone, and the bundled one after an install from a git URL.
import { existsSync } from "node:fs";

const built = new URL("../packages/cli/dist/bin.js", import.meta.url);
await import(existsSync(built) ? built : "../bundle/node_modules/@trialyard/cli/dist/bin.js");
