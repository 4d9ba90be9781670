import { existsSync } from "node:fs";
import { errorMessage, InputError } from "@trialyard/core";
import type { Problem, Track, TrackName } from "./track.js";
import { TRACKS } from "./tracks.js";

/** A problem of a data folder, or why it cannot be read. */
export type ListedProblem = { id: string; track: TrackName } & ({ problem: Problem } | { error: string });

/** The track of each problem id in a data folder. */
export async function indexProblems(dataDir: string): Promise<Map<string, Track>> {
  if (!existsSync(dataDir)) throw new InputError(`the data folder ${dataDir} does not exist`);
  const index = new Map<string, Track>();
  for (const track of TRACKS) {
    for (const id of await track.ids(dataDir)) if (!index.has(id)) index.set(id, track);
  }
  if (index.size > 0) return index;
  throw new InputError(
    `${dataDir} has no problems; name the folder that holds algorithmic/problems or research/problems`,
  );
}

/** Reads the problem with upstream's id, of either track, from a folder in the upstream layout. */
export async function loadProblem(dataDir: string, id: string): Promise<Problem> {
  return loadIndexed(await indexProblems(dataDir), dataDir, id);
}

/** `loadProblem`, for a caller that loads many. */
export async function loadIndexed(index: Map<string, Track>, dataDir: string, id: string): Promise<Problem> {
  const track = index.get(id);
  if (!track) throw new InputError(`unknown problem ${id}; \`trialyard problems list\` shows those of ${dataDir}`);
  return track.load(dataDir, id);
}

/** Reads every problem of a folder in the upstream layout. One that cannot be read does not hide the others. */
export async function listProblems(dataDir: string): Promise<ListedProblem[]> {
  const listed: ListedProblem[] = [];
  for (const [id, track] of await indexProblems(dataDir)) {
    try {
      listed.push({ id, track: track.name, problem: await track.load(dataDir, id) });
    } catch (error) {
      listed.push({ id, track: track.name, error: errorMessage(error) });
    }
  }
  return listed;
}
