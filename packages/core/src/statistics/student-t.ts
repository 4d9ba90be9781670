import { bisect } from "simple-statistics";

/** P(|T| > t) for Student's t with a whole number of degrees of freedom, by its finite series. */
export function twoSidedP(t: number, degrees: number): number {
  const angle = Math.atan(Math.abs(t) / Math.sqrt(degrees));
  const odd = degrees % 2;
  const cosSquared = Math.cos(angle) ** 2;
  let sum = 0;
  let term = odd ? Math.cos(angle) : 1;
  for (let power = odd; power <= degrees - 2; power += 2) {
    sum += term;
    term *= (cosSquared * (power + 1)) / (power + 2);
  }
  const inside = odd ? (2 / Math.PI) * (angle + Math.sin(angle) * sum) : Math.sin(angle) * sum;
  return Math.max(0, 1 - inside);
}

/** How many standard errors a 95% interval reaches to each side. */
export function critical95(degrees: number): number {
  return bisect((t) => twoSidedP(t, degrees) - 0.05, 1.9, 13, 100, 1e-9);
}
