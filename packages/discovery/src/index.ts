export { generateWorld } from "./world/generate/generate-world.js";
export { openWorld } from "./world/sealed/open-world.js";
export type { Archetype, Mechanism, Tier, WorldSize, WorldTruth } from "./world/sealed/truth.js";
export type { Effect, GenerateWorldOptions, KnockdownResult, World, WorldOptions } from "./world/world.js";
