import { delayed, type Plot } from "../model/trait.js";
import { plantPair } from "./t4-twins.js";

/**
 * A9: twins whose causal member acts only over years. Both predict the second visit given the first. A knockdown's
 * five-year readouts find the member; a cell perturbation sees nothing.
 */
export function plantDelayedTwins(plot: Plot): void {
  plantPair(plot, "A9", delayed(plot.random.signed(0.2, 0.3)));
}
