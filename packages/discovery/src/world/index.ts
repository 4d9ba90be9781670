export { generateWorld } from "./generate/generate-world.js";
export { openWorld } from "./sealed/open-world.js";
export type { Archetype, Mechanism, Tier, WorldSize, WorldTruth } from "./sealed/truth.js";
export { GENERATOR_VERSION, worldTruthSchema } from "./sealed/truth.js";
export type { Estimate, GenerateWorldOptions, KnockdownResult, World, WorldOptions } from "./world.js";
