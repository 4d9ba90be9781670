import { algorithmicTrack } from "../algorithmic/track.js";
import { researchTrack } from "../research/track.js";
import type { Track, TrackName } from "./track.js";

/** Every track, in the order in which problems are listed. */
export const TRACKS: Track[] = [algorithmicTrack, researchTrack];

export function trackNamed(name: TrackName): Track {
  return name === "algorithmic" ? algorithmicTrack : researchTrack;
}
