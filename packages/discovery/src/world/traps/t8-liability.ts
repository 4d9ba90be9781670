import type { Column } from "../maths/columns.js";
import type { Cohort } from "../model/cohort.js";
import type { Plot } from "../model/trait.js";

/**
 * T8: κ·X is added to how the heart looks and taken from the log hazard, and severity is untouched. It passes
 * Mendelian randomisation and a cell perturbation, but has no link to diagnoses, and its link to death is reversed.
 */
export function plantLiability({ trait, random, take }: Plot): void {
  trait.liability = { protein: take("strong"), weight: random.signed(0.2, 0.3) };
}

/** κ·X, or zeros where the heart has no liability. */
export function cosmeticEffect(cohort: Cohort): Column {
  const { liability } = cohort.blueprint.heart;
  return liability ? cohort.abundance(liability.protein).map((x) => liability.weight * x) : cohort.column();
}
