import { type Host, InputError } from "@trialyard/core";
import { type FrontierTask, taskFor } from "../episode/task.js";
import { indexProblems } from "../track/catalog.js";
import type { Track } from "../track/track.js";
import { TRACKS } from "../track/tracks.js";
import { type DataOptions, readRowIds, resolveDataDir } from "./dataset.js";

/** The tasks of a benchmark, and the problems that it leaves out. */
export interface Selection {
  tasks: FrontierTask[];
  excluded: { id: string; reason: string }[];
}

/** With a data folder its tree decides the tasks, and without one the rows of the dataset do. */
export async function selectProblems(
  options: DataOptions & { tracks: Track[]; includeGpu: boolean },
  host: Host,
): Promise<Selection> {
  const dataDir = await resolveDataDir(options, host);
  await indexProblems(dataDir);
  const rows = options.data === undefined ? await readRowIds(dataDir) : undefined;
  const { tasks, excluded }: Selection = { tasks: [], excluded: [] };
  for (const track of options.tracks) {
    const inTree = await track.ids(dataDir);
    const listed = new Set(rows?.flatMap(([category, id]) => (category === track.name ? id : [])) ?? inTree);
    for (const id of new Set([...inTree, ...listed])) {
      // A problem that cannot be read is a task all the same, whose episodes report why.
      const problem = await track.load(dataDir, id).catch(() => undefined);
      const reason =
        problem?.unavailable ??
        (problem?.workspace.gpu && !options.includeGpu ? "it needs a GPU; set include_gpu_problems=true" : undefined) ??
        (listed.has(id) ? undefined : "the Hugging Face dataset has no row for it; name a checkout with data=");
      if (reason) excluded.push({ id, reason });
      else tasks.push(taskFor(track, id, problem));
    }
  }
  for (const [category, id] of options.tracks.length === TRACKS.length ? (rows ?? []) : []) {
    if (!TRACKS.some(({ name }) => name === category))
      excluded.push({ id, reason: `the ${category} track is not supported` });
  }
  if (tasks.length + excluded.length === 0)
    throw new InputError(`${dataDir} has no ${options.tracks[0].name} problems`);
  return { tasks, excluded };
}
