import type { Benchmark, Host, Task } from "../contracts/benchmark.js";
import { InputError } from "../contracts/errors.js";
import { requireCreated } from "../contracts/require-created.js";
import { firstIssue, taskSchema } from "../episode/schemas.js";
import { shuffleTasks } from "../random/shuffle-tasks.js";
import type { EvaluateOptions } from "./options.js";

const MAX_TASKS = 2_000_000;

/** The tasks to which the limit then applies. It reads no further than it must, since they may be endless. */
export async function selectTasks(
  benchmark: Benchmark,
  {
    sampleIds,
    shuffle,
    limit = Number.POSITIVE_INFINITY,
    seed = 0,
  }: Pick<EvaluateOptions, "sampleIds" | "shuffle" | "limit" | "seed">,
  host: Host,
): Promise<Task[]> {
  requireCreated(benchmark);
  const wanted = sampleIds && new Set(sampleIds);
  const enough = wanted?.size ?? (shuffle ? Number.POSITIVE_INFINITY : limit);
  const chosen = new Map<string, Task>();
  let seen = 0;
  for await (const task of await benchmark.tasks(host)) {
    if (++seen > MAX_TASKS)
      throw new InputError(`${benchmark.name} has over ${MAX_TASKS} tasks; set a limit, and do not shuffle`);
    const { error } = taskSchema.safeParse(task);
    if (error) throw new InputError(`${benchmark.name}: task number ${seen} is malformed (${firstIssue(error)})`);
    if (wanted && !wanted.has(task.id)) continue;
    if (chosen.has(task.id)) throw new InputError(`${benchmark.name} has two tasks with the id ${task.id}`);
    chosen.set(task.id, task);
    if (chosen.size >= enough) break;
  }
  return shuffle ? shuffleTasks(chosen.values(), seed) : [...chosen.values()];
}
