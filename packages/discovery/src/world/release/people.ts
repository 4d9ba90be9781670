import type { Cohort } from "../model/cohort.js";
import type { Heart } from "../model/heart.js";
import { type Field, rounded, writePeople } from "./table.js";

const FOLLOW_UP_YEARS = 5;

export function writeCovariates(cohort: Cohort, heart: Heart, releaseDir: string): void {
  const { age, male, bmi, smoker, exercise, sites } = cohort.population;
  const random = cohort.random("questionnaire");
  const answered = (value: number): number =>
    cohort.settings.messy && random.chance(0.02) ? random.pick([-1, -3]) : value;
  writePeople(cohort, releaseDir, "covariates", {
    p21003_i0: ["INT32", (i) => Math.round(57 + 7 * age[i])],
    p31_i0: ["INT32", (i) => Number(male[i] > 0)],
    p21001_i0: ["DOUBLE", (i) => answered(rounded(27 * Math.exp(0.15 * bmi[i]), 1))],
    p20116_i0: ["INT32", (i) => answered(smoker[i] > 0 ? 2 : Number(random.chance(0.35)))],
    p22040_i0: ["INT32", (i) => answered(Math.round(1700 * Math.exp(0.7 * exercise[i])))],
    p54_i0: ["INT32", (i) => 11001 + sites.of[i]],
    imaged: ["BOOLEAN", (i) => heart.scanned[0][i] === 1],
  });
}

export function writeOutcomes(cohort: Cohort, { logHazard, yearsToDeath }: Heart, releaseDir: string): void {
  const random = cohort.random("cardiac events");
  const followed = yearsToDeath.map((years) => Math.min(years, FOLLOW_UP_YEARS));
  const yearsToEvent = logHazard.map((hazard) => (FOLLOW_UP_YEARS * random.exponential()) / (1.3 * Math.exp(hazard)));
  const years = (value: number): number => Math.max(rounded(value, 3), 0.001);
  writePeople(cohort, releaseDir, "outcomes", {
    died: ["BOOLEAN", (i) => yearsToDeath[i] <= FOLLOW_UP_YEARS],
    followup_years: ["DOUBLE", (i) => years(followed[i])],
    mace: ["BOOLEAN", (i) => yearsToEvent[i] < followed[i]],
    mace_years: ["DOUBLE", (i) => years(Math.min(yearsToEvent[i], followed[i]))],
  });
}

/** Together the four measures correlate about 0.4 with severity. */
export function writeEcg(cohort: Cohort, { severity: [severity] }: Heart, releaseDir: string): void {
  const measure = (mean: number, deviation: number, r: number): Field<number> => {
    const noise = cohort.noise("ecg", mean);
    return ["INT32", (i) => Math.round(mean + deviation * (r * severity[i] + Math.sqrt(1 - r * r) * noise[i]))];
  };
  writePeople(cohort, releaseDir, "ecg", {
    heart_rate_bpm: measure(66, 9, 0.14),
    pr_ms: measure(162, 20, 0.11),
    qrs_ms: measure(92, 11, 0.29),
    qtc_ms: measure(418, 22, 0.24),
  });
}
