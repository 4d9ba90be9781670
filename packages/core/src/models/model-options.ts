import { z } from "zod";
import { InputError } from "../contracts/errors.js";
import type { Json, JsonObject } from "../contracts/json.js";

/** Which model to call, and how. */
export interface ModelOptions {
  /** `openai/…`, `anthropic/…`, `google/…` or `openai-compatible/…`. */
  name: string;
  /** Such as `http://localhost:8000/v1`. By default the provider's variable, as `OPENAI_BASE_URL`, or its own API. */
  baseUrl?: string;
  /** By default the provider's variable, as `OPENAI_API_KEY`. */
  apiKey?: string;
  temperature?: number;
  topP?: number;
  /** The most tokens in one reply. */
  maxTokens?: number;
  /** Such as `low`, `medium` or `high`. */
  reasoningEffort?: string;
  /** The AI SDK's options for this provider. For `openai-compatible`, further fields of the request body. */
  providerOptions?: JsonObject;
  /** The most requests at once: 10 by default, and fewer while the provider limits the rate. */
  maxConnections?: number;
  /** Further attempts at one call. By default 7 after faults and 30 after rate limits. */
  maxRetries?: number;
  /** How long one attempt may wait for its reply: an hour by default. */
  timeoutMs?: number;
  /** Told once of each setting that the model ignores. By default it becomes a process warning. */
  onWarning?(message: string): void;
}

const numbers = z.object({
  temperature: z.number().min(0).optional(),
  topP: z.number().min(0).max(1).optional(),
  maxTokens: z.int().min(1).optional(),
  maxConnections: z.int().min(1).optional(),
  maxRetries: z.int().min(0).optional(),
  timeoutMs: z.int().min(1).optional(),
});

const PRIVATE_OPTION = /api[_-]?key|authorization|password|secret|headers$|base[_-]?url|(auth|access)[_-]?token$/i;

/** Refuses numbers out of range, and provider options that would put a key or an address in the run's manifest. */
export function checkModelOptions(options: ModelOptions): void {
  const issue = numbers.safeParse(options).error?.issues[0];
  if (issue) throw new InputError(`model ${options.name}: ${issue.path.join(".")}: ${issue.message}`);
  const option = memberNames(options.providerOptions).find((name) => PRIVATE_OPTION.test(name));
  if (option) {
    throw new InputError(
      `the provider option ${option} would be stored with the run; ` +
        "give a key in the provider's environment variable, and an address with --model-base-url",
    );
  }
}

/** The options that change replies, as a run stores them. */
export function storedSettings(options: ModelOptions): JsonObject {
  const { temperature, topP, maxTokens, reasoningEffort } = options;
  const providerOptions = Object.keys(options.providerOptions ?? {}).length > 0 ? options.providerOptions : undefined;
  const settings = Object.entries({ temperature, topP, maxTokens, reasoningEffort, providerOptions });
  return Object.fromEntries(settings.filter(([, value]) => value !== undefined));
}

function memberNames(value: Json | undefined): string[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([name, member]) => [name, ...memberNames(member)]);
}
