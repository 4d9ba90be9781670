import type { Term } from "../maths/columns.js";
import type { Random } from "../maths/random.js";
import type { Mechanism, WorldTruth } from "../sealed/truth.js";
import type { Cohort } from "./cohort.js";
import type { VariantEffect } from "./genome.js";
import type { Protein } from "./proteome.js";
import type { Settings } from "./settings.js";

/** A protein that causes severity, with its weights now and over the next five years. Positive means inhibit. */
export interface Driver {
  protein: Protein;
  kind: WorldTruth["drivers"][number]["kind"];
  early: number;
  late: number;
}

/** The equation of one latent trait. A world has many, built alike on disjoint proteins, and one is the heart. */
export interface Trait {
  index: number;
  drivers: Driver[];
  pairs: { kind: "T4" | "A9"; causal: Protein; twin: Protein }[];
  decoys: { protein: Protein; mechanism: Mechanism }[];
  liability?: { protein: Protein; weight: number };
  /** The weight of the product of the first two drivers. */
  interaction: number;
  covariates: number[];
  variants: VariantEffect[];
  /** Causes that the release does not hold. */
  hidden: ((cohort: Cohort) => Term)[];
}

/** What a trap works with while it is planted. */
export interface Plot {
  settings: Settings;
  trait: Trait;
  random: Random;
  freeVariants: number[];
  /** A protein that has no role yet. */
  take(wanted?: "strong"): Protein;
}

/** Weights for a driver that does little now and much later. */
export function delayed(weight: number): Pick<Driver, "early" | "late"> {
  return { early: 0.1 * weight, late: 3.2 * weight };
}
