import { defaultCacheDir, InputError } from "@trialyard/core";
import { serveMcp } from "@trialyard/core/mcp";
import { interruptSignal } from "../../terminal/interrupt.js";
import type { McpFlags } from "./command.js";
import { withEnvironment } from "./environment.js";

export function mcp(reference: string, flags: McpFlags): Promise<void> {
  const signal = interruptSignal();
  return withEnvironment(reference, { ...flags, training: false }, async (environment, status) => {
    let taskId = flags.sampleId;
    for await (const task of taskId === undefined
      ? await environment.benchmark.tasks({ cacheDir: defaultCacheDir(), signal, progress: status.update })
      : []) {
      taskId = task.id;
      break;
    }
    if (taskId === undefined) throw new InputError(`${environment.benchmark.name} has no tasks with these options`);
    const { reward } = await serveMcp({ environment, taskId, epoch: flags.epoch, signal });
    status.log(`Task ${taskId} scored ${reward}. Saved in ${environment.dir}`);
  });
}
