import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { Connect } from "./provider.js";

/** Chat completions, as vLLM, llama.cpp, Ollama and most gateways serve them. */
export const connect: Connect = ({ modelId, ...settings }, { reasoningEffort, providerOptions }) => ({
  // The SDK files a tool call's signature under this name, yet sends back only those filed under "google".
  model: createOpenAICompatible({ name: "google", ...settings }).chatModel(modelId),
  providerOptions: {
    google: { reasoningEffort: reasoningEffort ?? providerOptions?.reasoning_effort, ...providerOptions },
  },
});
