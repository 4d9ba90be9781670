import { lastCodeBlock } from "@trialyard/core/code-block";
import type { Language } from "../track/track.js";
import type { Submission } from "./task.js";

/** The submission of an episode that has no program. */
export const NOTHING: Submission = { source: null, origin: "none" };

/** The program in an answer: its last block in the language, or else its last unlabelled block, or else all of it. */
export function readAnswer(answer: string, language: Language): Submission {
  return { source: lastCodeBlock(answer, language.labels) ?? answer, origin: "answer" };
}
