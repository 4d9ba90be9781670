import type { GenerateWorldOptions, World } from "../world.js";

export async function generateWorld(_options: GenerateWorldOptions): Promise<World> {
  throw new Error("not implemented");
}
