import { createGoogleGenerativeAI } from "@ai-sdk/google";
import type { JsonObject } from "../../contracts/json.js";
import { atEffort, type Connect, camelCased } from "./provider.js";

const budget = (thinkingBudget: number): JsonObject => ({ thinkingBudget, includeThoughts: thinkingBudget > 0 });
const level = (thinkingLevel: string): JsonObject => ({ thinkingLevel, includeThoughts: true });

// Gemini 2 takes a budget of tokens for thinking. Later models take a level.
const BUDGETS = { none: budget(0), low: budget(1024), medium: budget(8192), high: budget(24_576) };
const LEVELS = { minimal: level("minimal"), low: level("low"), medium: level("medium"), high: level("high") };

/** The Gemini API. */
export const connect: Connect = ({ modelId, ...settings }, options) => ({
  model: createGoogleGenerativeAI(settings).languageModel(modelId),
  providerOptions: {
    google: {
      thinkingConfig: atEffort(modelId.startsWith("gemini-2") ? BUDGETS : LEVELS, options),
      ...camelCased(options.providerOptions),
    },
  },
});
