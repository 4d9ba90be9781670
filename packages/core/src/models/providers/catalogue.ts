import { InputError } from "../../contracts/errors.js";
import type { Connect } from "./provider.js";

/** Where a provider is and how its client is loaded. */
export interface Provider {
  id: string;
  /** The first that is set gives the key. No provider reads another's. */
  keyVariables: string[];
  urlVariable: string;
  /** A provider with an API of its own needs a key. One without needs an address. */
  defaultUrl?: string;
  /** The major version of its `@ai-sdk` package. */
  sdkMajor: number;
  load(): Promise<{ connect: Connect }>;
}

const PROVIDERS: Provider[] = [
  {
    id: "openai",
    keyVariables: ["OPENAI_API_KEY"],
    urlVariable: "OPENAI_BASE_URL",
    defaultUrl: "https://api.openai.com/v1",
    sdkMajor: 3,
    load: () => import("./openai.js"),
  },
  {
    id: "anthropic",
    keyVariables: ["ANTHROPIC_API_KEY"],
    urlVariable: "ANTHROPIC_BASE_URL",
    defaultUrl: "https://api.anthropic.com/v1",
    sdkMajor: 3,
    load: () => import("./anthropic.js"),
  },
  {
    id: "google",
    keyVariables: ["GOOGLE_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
    urlVariable: "GOOGLE_BASE_URL",
    defaultUrl: "https://generativelanguage.googleapis.com/v1beta",
    sdkMajor: 3,
    load: () => import("./google.js"),
  },
  {
    id: "openai-compatible",
    keyVariables: ["OPENAI_COMPATIBLE_API_KEY"],
    urlVariable: "OPENAI_COMPATIBLE_BASE_URL",
    sdkMajor: 2,
    load: () => import("./openai-compatible.js"),
  },
];

/** Splits `provider/model` at the first slash, since a model's own name may hold more. */
export function parseModelName(name: string): { provider: Provider; modelId: string } {
  const provider = PROVIDERS.find(({ id }) => name.startsWith(`${id}/`));
  const modelId = name.slice(name.indexOf("/") + 1);
  if (provider && modelId.trim() !== "") return { provider, modelId };
  const forms = PROVIDERS.map(({ id }) => `${id}/NAME`).join(", ");
  throw new InputError(`unknown model "${name}"; write one of ${forms} or baseline/NAME`);
}
