import { createOpenAI } from "@ai-sdk/openai";
import { type Connect, camelCased } from "./provider.js";

/** OpenAI's Responses API. */
export const connect: Connect = ({ modelId, ...settings }, { reasoningEffort, providerOptions }) => ({
  model: createOpenAI(settings).responses(modelId),
  // With nothing stored at OpenAI, reasoning comes back encrypted, and a journal alone can resume an episode.
  providerOptions: { openai: { store: false, reasoningEffort, ...camelCased(providerOptions) } },
});
