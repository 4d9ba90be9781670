import type { Plot } from "../model/trait.js";

/**
 * T2: disease moves the protein, X += b·L. Its cis variant is unrelated to disease, but a score of the disease's own
 * drivers and loci predicts it.
 */
export function plantConsequence({ trait, random, take }: Plot): void {
  const protein = take();
  const weight = random.signed(0.22, 0.34);
  protein.input = (cohort) => [weight, cohort.severity(trait)];
  trait.decoys.push({ protein, mechanism: "reverse_causation" });
}
