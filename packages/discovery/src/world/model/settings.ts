import { Random } from "../maths/random.js";
import type { Archetype, Tier, WorldSize } from "../sealed/truth.js";
import type { WorldOptions } from "../world.js";

const SIZES = {
  small: { people: 6000, proteins: 200, variants: 512, imagedShare: 0.5, lowestCis: 0.1, slices: 1, frames: 8 },
  full: { people: 54_000, proteins: 2941, variants: 8192, imagedShare: 0.2, lowestCis: 0.04, slices: 3, frames: 16 },
};

export const ARCHETYPES = ["dilated", "hypertrophic", "ischaemic", "preserved_ejection_fraction"] as const;

/** A world's options with nothing left open. It is plain data, from which any thread can compute any column. */
export type Settings = (typeof SIZES)[WorldSize] & {
  seed: number;
  size: WorldSize;
  tier: Tier;
  imaging: boolean;
  messy: boolean;
  null: boolean;
  archetype: Archetype;
  /** Makes the other member of each pair the causal one. The release must not change. */
  swapTwins?: boolean;
};

/** Fills in defaults, and lets the seed decide the rest. */
export function settle({
  seed,
  size = "small",
  tier = "standard",
  imaging = true,
  ...options
}: WorldOptions): Settings {
  const random = new Random(seed, "kind");
  const drawn = { messy: random.chance(0.4), null: random.chance(0.1), archetype: random.pick(ARCHETYPES) };
  const usual = SIZES[size];
  const people = options.participants ?? usual.people;
  return {
    ...usual,
    // Instruments weaken as the cohort grows, so that their power stays about the same.
    lowestCis: Math.min(0.1, (usual.lowestCis * usual.people) / people),
    people,
    seed,
    size,
    tier,
    imaging,
    messy: options.messy ?? drawn.messy,
    null: options.null ?? drawn.null,
    archetype: drawn.archetype,
  };
}
