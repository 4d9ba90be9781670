import type { Protein } from "../model/proteome.js";
import type { Plot } from "../model/trait.js";

/**
 * T1: a hidden cause moves both the protein and severity. The protein is associated with every sign of disease, but
 * its cis variant is not, and nor is it related to the true causes. With a weak instrument, only a knockdown tells.
 */
export function plantConfounded(plot: Plot): void {
  const protein = plot.take();
  shareHiddenCause(plot, protein, () => plot.random.signed(0.27, 0.36));
  plot.trait.decoys.push({ protein, mechanism: "confounding" });
}

/** X gains l·U, which is up to 60% of its variance, and severity gains weight(l)·U. */
export function shareHiddenCause({ trait, random }: Plot, protein: Protein, weight: (loading: number) => number): void {
  const loading = Math.sqrt(Math.max(Math.min(random.uniform(0.45, 0.6), 0.95 - protein.explained), 0.1));
  const onSeverity = weight(loading);
  protein.input = (cohort) => [loading, cohort.noise("hidden cause", protein.index)];
  trait.hidden.push((cohort) => [onSeverity, cohort.noise("hidden cause", protein.index)]);
}
