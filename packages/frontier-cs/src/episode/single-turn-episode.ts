import type { Episode, Message } from "@trialyard/core";
import type { Problem } from "../track/track.js";
import { NOTHING, readAnswer } from "./program.js";
import { promptFor } from "./prompt.js";
import type { Submission } from "./task.js";

/** An episode whose first reply is the answer. */
export function singleTurnEpisode(problem: Problem): Episode<Submission> {
  let submission = NOTHING;
  return {
    prompt: promptFor(problem, "single-turn"),
    tools: [],
    async step({ text, toolCalls = [] }) {
      submission = readAnswer(text, problem.language);
      const refusals = toolCalls.map(
        ({ id, name }): Message => ({ role: "tool", callId: id, name, text: "There are no tools.", isError: true }),
      );
      return { messages: refusals, end: "terminated" };
    },
    artifact: async () => submission,
    close: async () => {},
  };
}
