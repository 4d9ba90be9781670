import type { Task } from "../contracts/benchmark.js";
import { deriveSeed } from "./derive-seed.js";

/** Shuffles by a hash of each id, so adding a task leaves the order of the others as it was. */
export function shuffleTasks<T extends Task>(tasks: Iterable<T>, seed: number): T[] {
  return Array.from(tasks, (task) => ({ task, rank: deriveSeed(seed, "order", task.id) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ task }) => task);
}
