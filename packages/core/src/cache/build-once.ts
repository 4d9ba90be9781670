import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { lock } from "./claim.js";

/**
 * Makes the folder `dir` unless it exists, safely across processes. `build` fills an empty staging folder, which is
 * renamed when it is whole, so a kill or a full disk leaves nothing that passes for a result. Returns `dir`.
 */
export async function buildOnce(options: {
  dir: string;
  build(stagingDir: string): Promise<void>;
  signal?: AbortSignal;
}): Promise<string> {
  const { dir, build, signal } = options;
  if (existsSync(dir)) return dir;
  const beside = (folder: string): string => join(dirname(dir), folder, basename(dir));
  const claim = await lock(beside(".locks"), { signal });
  const staging = beside(".staging");
  try {
    if (existsSync(dir)) return dir;
    await rm(staging, { recursive: true, force: true });
    await mkdir(staging, { recursive: true });
    await build(staging);
    await rename(staging, dir);
    return dir;
  } finally {
    await rm(staging, { recursive: true, force: true }).finally(() => claim?.release());
  }
}
