import { existsSync } from "node:fs";
import { readdir, rename, rm, rmdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { errorCode, errorMessage, InfrastructureError, InputError, lock } from "@trialyard/core";
import { z } from "zod";
import { type Settings, settle } from "../model/settings.js";
import { openWorld } from "../sealed/open-world.js";
import { SIZE_NAMES, TIERS } from "../sealed/truth.js";
import { GENERATOR_VERSION } from "../sealed/versions.js";
import type { GenerateWorldOptions, World } from "../world.js";
import { writeWorld } from "./write-world.js";

/** Work happens in here, and its presence marks what lies beside it as ours to replace. */
const UNFINISHED = ".unfinished";

/** The range of `participants`. */
export const participantsSchema = z.int().min(200).max(500_000);

const optionsSchema = z.object({
  seed: z.int(),
  size: z.enum(SIZE_NAMES).optional(),
  tier: z.enum(TIERS).optional(),
  participants: participantsSchema.optional(),
  threads: z.int().min(1).max(256).optional(),
  dir: z.string().min(1),
});

/**
 * Simulates a biobank into `dir/release`, with its truth in `dir/sealed`. The same options give the same bytes, on any
 * number of threads. A world appears whole or not at all, and a folder that holds anything else is refused.
 */
export async function generateWorld(options: GenerateWorldOptions): Promise<World> {
  const issue = optionsSchema.safeParse(options).error?.issues[0];
  if (issue) throw new InputError(`cannot generate a world: ${issue.path.join(".")}: ${issue.message}`);
  const [settings, dir] = [settle(options), resolve(options.dir)];
  const existing = await findExisting(dir, settings);
  if (existing) return existing;

  const [made, staging] = [!existsSync(dir), join(dir, UNFINISHED)];
  const claim = await lock(join(staging, "lock"), { timeoutMs: 300 });
  if (!claim) throw new InputError(`another process is generating a world in ${dir}`);
  try {
    for (const stale of [join(dir, "release"), join(staging, "world")])
      await rm(stale, { recursive: true, force: true });
    await writeWorld(settings, { ...options, dir: join(staging, "world") });
    // The truth comes last, since it is what makes a folder a world.
    for (const name of ["release", "sealed"]) await rename(join(staging, "world", name), join(dir, name));
  } catch (error) {
    options.signal?.throwIfAborted();
    const cause = /ENOSPC|EDQUOT/.test(errorMessage(error)) ? "the disk is full" : errorMessage(error);
    throw new InfrastructureError("task", `cannot write a world in ${dir}: ${cause}`, { cause: error });
  } finally {
    claim.release();
    await rm(staging, { recursive: true, force: true });
    // It fails, as it should, unless the folder is empty.
    if (made) await rmdir(dir).catch(() => {});
  }
  return openWorld(dir);
}

/** The world, if `dir` holds it already. Throws if it holds something else. */
async function findExisting(dir: string, settings: Settings): Promise<World | undefined> {
  const names = await readdir(dir).catch((error: unknown): string[] => {
    if (errorCode(error) === "ENOENT") return [];
    throw new InputError(
      `cannot use ${dir}: ${errorCode(error) === "ENOTDIR" ? "it is not a folder" : errorMessage(error)}`,
    );
  });
  const ours = names.includes(UNFINISHED) ? [UNFINISHED, "release"] : [];
  if (names.every((name) => ours.includes(name) || name === "lost+found")) return undefined;
  const world = await openWorld(dir).catch(() => undefined);
  const { truth } = world ?? {};
  const same = (["seed", "size", "tier", "imaging", "messy", "null"] as const).every(
    (key) => truth?.[key] === settings[key],
  );
  if (same && truth?.participants === settings.people && truth.generatorVersion === GENERATOR_VERSION) return world;
  throw new InputError(`${dir} holds ${world ? "another world" : "other files"}; choose a new or empty folder`);
}
