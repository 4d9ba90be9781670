import { Random } from "../maths/random.js";
import { range } from "../names.js";

export const SITES = 6;

/** Where people were seen, and what that does to their measurements. */
export interface Sites {
  confounded: boolean;
  of: Uint8Array;
  /** Added to apparent severity. */
  imageOffsets: number[];
  /** Of each assay's offsets. */
  assayDeviation: number;
}

/**
 * T5: site follows ancestry for half the cohort, and shifts both images and assays. Sites differ in their mean
 * phenotype, and the associations that this makes vanish on adjusting for site.
 */
export function drawSites(seed: number, ancestry: Uint8Array): Sites {
  const random = new Random(seed, "sites");
  const confounded = random.chance(0.7);
  return {
    confounded,
    imageOffsets: range(SITES).map(() => (confounded ? random.normal(0, 0.25) : 0)),
    assayDeviation: confounded ? 0.15 : 0.03,
    of: ancestry.map((group) => (confounded && random.chance(0.5) ? 2 * group + random.below(2) : random.below(SITES))),
  };
}
