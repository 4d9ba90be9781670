import { createAnthropic } from "@ai-sdk/anthropic";
import type { JsonObject } from "../../contracts/json.js";
import { atEffort, type Connect, camelCased } from "./provider.js";

// Left alone, the SDK asks for the model's maximum, and what is asked for is taken from the context window.
const DEFAULT_MAX_TOKENS = 32_000;

// Up to Claude 4.5, thinking takes a budget of tokens. Later models take a level.
const TAKES_BUDGET = /claude-(3-|(opus|sonnet|haiku)-4(-[015])?(-\d{8}|-latest)?$)/;

const OFF = { thinking: { type: "disabled" } };
const budget = (budgetTokens: number): JsonObject => ({ thinking: { type: "enabled", budgetTokens } });
const level = (effort: string): JsonObject => ({ thinking: { type: "adaptive" }, effort });

const BUDGETS = { none: OFF, minimal: budget(1024), low: budget(4096), medium: budget(10_000), high: budget(16_000) };
const LEVELS = {
  none: OFF,
  low: level("low"),
  medium: level("medium"),
  high: level("high"),
  xhigh: level("xhigh"),
  max: level("max"),
};

/** Anthropic's Messages API. */
export const connect: Connect = ({ modelId, ...settings }, options) => ({
  model: createAnthropic(settings).messages(modelId),
  maxOutputTokens: DEFAULT_MAX_TOKENS,
  providerOptions: {
    anthropic: {
      // Caching is opt-in, and an agent sends its whole history again on every turn.
      cacheControl: { type: "ephemeral" },
      ...atEffort<JsonObject>(TAKES_BUDGET.test(modelId) ? BUDGETS : LEVELS, options),
      ...camelCased(options.providerOptions),
    },
  },
});
