import type { Plot } from "../model/trait.js";

/**
 * T7: the protein's cis variant acts on severity directly. It is a lead variant of the disease, so the protein passes
 * Mendelian randomisation, yet given that variant the protein predicts nothing.
 */
export function plantPleiotropy({ settings, trait, random, take }: Plot): void {
  const protein = take("strong");
  trait.variants.push({
    variant: protein.cis.variant,
    weight: random.signed(0.45, 0.6) * Math.sqrt(0.8 * settings.lowestCis),
  });
  trait.decoys.push({ protein, mechanism: "pleiotropy" });
}
