import { algorithmicTrack } from "../algorithmic/track.js";
import type { Track } from "./track.js";

/** Every track, in the order in which problems are listed. */
export const TRACKS: Track[] = [algorithmicTrack];
