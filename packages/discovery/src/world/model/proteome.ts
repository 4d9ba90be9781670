import type { Column, Term } from "../maths/columns.js";
import { Random } from "../maths/random.js";
import { range } from "../names.js";
import type { Cohort } from "./cohort.js";
import type { VariantEffect } from "./genome.js";
import type { Settings } from "./settings.js";

export const FACTORS = 12;

/** The equation of a protein's true abundance. All but the optional members are drawn before any role is assigned. */
export interface Protein {
  index: number;
  cis: VariantEffect;
  /** Its cis variant explains too little to serve as an instrument. */
  weak: boolean;
  trans: VariantEffect[];
  loadings: { factor: number; weight: number }[];
  covariates: number[];
  /** The share of variance that all these explain. */
  explained: number;
  /** A further cause, which a trap has planted. */
  input?(cohort: Cohort): Term;
  /** Its twin, whose abundance and cis variant it shares. */
  copies?: Protein;
  /** Changes what the assay reports, and not the abundance. */
  distort?(cohort: Cohort, assay: Column): void;
}

/** The proteins, and the variants that are cis to none. */
export function drawProteome({ seed, proteins: count, variants, lowestCis, tier }: Settings): {
  proteins: Protein[];
  freeVariants: number[];
} {
  const random = new Random(seed, "proteome");
  const cisVariants = Array.from(random.permutation(count), (rank) => Math.floor((rank * variants) / count));
  const taken = new Set(cisVariants);
  const freeVariants = range(variants).filter((variant) => !taken.has(variant));
  const proteins = cisVariants.map((variant, index): Protein => {
    const weak = random.chance(tier === "hard" ? 0.5 : 0.3);
    const cis = {
      variant,
      weight: random.signed(1) * Math.sqrt(lowestCis * (weak ? random.uniform(0.01, 0.05) : random.uniform(1, 3))),
    };
    const trans = range(weak ? 0 : 2).map(() => ({
      variant: random.pick(freeVariants),
      weight: random.normal(0, Math.sqrt(0.05 * lowestCis)),
    }));
    const loadings = drawLoadings(random);
    const covariates = range(5).map(() => random.normal(0, 0.05));
    const explained = sumOfSquares([...[cis, ...trans, ...loadings].map(({ weight }) => weight), ...covariates]);
    return { index, cis, weak, trans, loadings, covariates, explained };
  });
  return { proteins, freeVariants };
}

/** About four factors, which together explain 10–30%. */
function drawLoadings(random: Random): Protein["loadings"] {
  const sure = random.below(FACTORS);
  const factors = range(FACTORS).filter((factor) => random.chance(0.3) || factor === sure);
  const weights = factors.map(() => random.normal());
  const scale = Math.sqrt(random.uniform(0.1, 0.3) / sumOfSquares(weights));
  return factors.map((factor, index) => ({ factor, weight: scale * weights[index] }));
}

function sumOfSquares(values: number[]): number {
  return values.reduce((sum, value) => sum + value * value, 0);
}
