import type { LanguageModelV3, LanguageModelV3CallOptions } from "@ai-sdk/provider";
import { InputError } from "../../contracts/errors.js";
import type { JsonObject } from "../../contracts/json.js";
import type { ModelOptions } from "../model-options.js";

/** What a provider is given to reach one model. */
export interface Connection {
  modelId: string;
  baseURL: string;
  apiKey: string | undefined;
  fetch: typeof fetch;
}

/** The SDK's client for a model, and the provider's own spelling of our options. */
export interface Client {
  model: LanguageModelV3;
  /** Keyed by the SDK's name for the provider. */
  providerOptions: Record<string, JsonObject>;
  maxOutputTokens?: LanguageModelV3CallOptions["maxOutputTokens"];
}

/** The one export of a provider's module. */
export type Connect = (connection: Connection, options: ModelOptions) => Client;

/** The SDK drops options that it does not know, and knows only camel case, while the APIs document snake case. */
export function camelCased(options: JsonObject = {}): JsonObject {
  const rename = (name: string): string => name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(options).map(([name, value]) => [rename(name), value]));
}

/** Looks up what a level of reasoning effort means to a model. */
export function atEffort<T>(levels: Record<string, T>, { name, reasoningEffort }: ModelOptions): T | undefined {
  if (reasoningEffort === undefined) return undefined;
  if (Object.hasOwn(levels, reasoningEffort)) return levels[reasoningEffort];
  throw new InputError(`${name} has no reasoning effort "${reasoningEffort}"; use ${Object.keys(levels).join(", ")}`);
}
