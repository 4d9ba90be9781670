import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { errorMessage, InputError } from "@trialyard/core";
import { z } from "zod";
import { range } from "../names.js";
import type { World } from "../world.js";
import { equationsSchema, experiments } from "./experiments.js";
import { worldTruthSchema } from "./truth.js";
import { FORMAT_VERSION } from "./versions.js";

/** Opens a world of this or any earlier release. Throws `InputError` for anything else. */
export async function openWorld(path: string): Promise<World> {
  const dir = resolve(path);
  if (!existsSync(join(dir, "sealed/truth.json")))
    throw new InputError(`${dir} is not a world: it has no sealed/truth.json`);
  async function read<T>(name: string, parse: (bytes: Buffer) => T): Promise<T> {
    const file = join(dir, "sealed", name);
    try {
      return parse(await readFile(file));
    } catch (error) {
      if (error instanceof InputError) throw error;
      throw new InputError(
        `${file} is damaged (${error instanceof z.ZodError ? z.prettifyError(error) : errorMessage(error)}); generate the world again`,
      );
    }
  }
  const json = (bytes: Buffer): { formatVersion?: number } => JSON.parse(new TextDecoder().decode(bytes));

  const truth = await read("truth.json", (bytes) => {
    const { formatVersion = 0 } = json(bytes);
    if (formatVersion <= FORMAT_VERSION) return worldTruthSchema.parse(json(bytes));
    throw new InputError(
      `${dir} has world format ${formatVersion}, and this release reads up to ${FORMAT_VERSION}; upgrade Trialyard`,
    );
  });
  const equations = await read("equations.json", (bytes) => equationsSchema.parse(json(bytes)));
  const columns = await read("columns.f32", (bytes) => {
    const [count, { participants }] = [4 + equations.drivers.length, truth];
    if (bytes.length !== 4 * count * participants) throw new Error("it has the wrong size");
    const { buffer } = new Uint8Array(bytes);
    return range(count).map((index) => new Float32Array(buffer, 4 * index * participants, participants));
  });
  return { releaseDir: join(dir, "release"), truth, ...experiments(truth, equations, columns) };
}
