import type { World } from "../world.js";

export async function openWorld(_dir: string): Promise<World> {
  throw new Error("not implemented");
}
