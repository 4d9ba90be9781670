/** The drivers' part of the severity equations, which both the simulation and its experiments use. */
export interface Causes {
  /** One pair of weights for each driver. */
  weights: { early: number; late: number }[];
  interaction: number;
  saturating: boolean;
}

/** The drivers' push on one person's severity, now and over the next five years. */
export function causalEffects(
  { weights, interaction, saturating }: Causes,
  abundances: number[],
): { early: number; late: number } {
  const acting = saturating ? abundances.map((x) => 1.56 * Math.tanh(x / 1.1)) : abundances;
  let early = interaction ? interaction * acting[0] * acting[1] : 0;
  let late = 0;
  for (let index = 0; index < weights.length; index++) {
    early += weights[index].early * acting[index];
    late += weights[index].late * acting[index];
  }
  return { early, late };
}

/** Severity at five years, before its own noise. */
export function progress(severity: number, lateEffect: number): number {
  return 0.75 * severity + 0.35 * lateEffect;
}

/** What disease, and a liability's cosmetic effect on images, add to the log hazard of death. */
export function diseaseHazard(severity: number, laterSeverity: number, cosmetic: number): number {
  return 0.25 * (severity + laterSeverity) - cosmetic;
}
