import type { Column } from "../maths/columns.js";
import type { Cohort } from "../model/cohort.js";

export function hasAthletes(cohort: Cohort): boolean {
  return cohort.random("athletes").chance(0.7);
}

/**
 * T6: the top 6% of exercisers look remodelled and are not ill. The images step up at a threshold of exercise, with
 * no excess of diagnoses.
 */
export function athleticRemodelling(cohort: Cohort): Column {
  const step = hasAthletes(cohort) ? 0.6 : 0;
  return cohort.population.exercise.map((exercise) => (exercise > 1.55 ? step : 0));
}
