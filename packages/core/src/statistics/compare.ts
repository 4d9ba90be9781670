import type { EpisodeOutcome } from "../contracts/record.js";
import { averageByTask, clusterOf, type Estimate, estimate, type Observation } from "./estimate.js";
import { twoSidedP } from "./student-t.js";
import { headlineScore } from "./summarise.js";

/** The first run's score less the second's, over the tasks that both scored. */
export interface Comparison extends Estimate {
  /** Two-sided, of a paired t-test that allows for clusters. */
  pValue: number | null;
  /** Tasks on which the first did better, worse and the same. */
  wins: number;
  losses: number;
  ties: number;
}

/** Compares two runs task by task, which removes the differences between tasks from the error. */
export function compare(first: Iterable<EpisodeOutcome>, second: Iterable<EpisodeOutcome>): Comparison {
  const others = new Map(taskScores(second).map(({ task, value }) => [task.id, value]));
  const differences = taskScores(first).flatMap(({ task, value }) => {
    const other = others.get(task.id);
    return other === undefined ? [] : [{ task, value: value - other }];
  });
  const difference = estimate(differences);
  const degrees = new Set(differences.map(clusterOf)).size - 1;
  const count = (sign: number): number => differences.filter(({ value }) => Math.sign(value) === sign).length;
  return {
    ...difference,
    pValue:
      difference.mean !== null && difference.stderr ? twoSidedP(difference.mean / difference.stderr, degrees) : null,
    wins: count(1),
    losses: count(-1),
    ties: count(0),
  };
}

function taskScores(outcomes: Iterable<EpisodeOutcome>): Observation[] {
  return averageByTask(
    [...outcomes].flatMap(({ task, result }) => {
      const value = headlineScore(result);
      return value === undefined ? [] : [{ task, value }];
    }),
  );
}
