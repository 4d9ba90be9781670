import type { LanguageModelV3CallOptions, LanguageModelV3GenerateResult, SharedV3Warning } from "@ai-sdk/provider";
import { ContextOverflowError, errorCode, errorMessage, InfrastructureError, InputError } from "../contracts/errors.js";
import type { Completion, Model, Policy } from "../contracts/policy.js";
import { ConnectionGate } from "./connection-gate.js";
import { resolveEndpoint } from "./endpoint.js";
import { Fault, type FaultKind, faultOfResponse } from "./fault.js";
import { checkModelOptions, type ModelOptions, storedSettings } from "./model-options.js";
import { toPrompt, toTool } from "./prompt.js";
import { type Provider, parseModelName } from "./providers/catalogue.js";
import type { Client, Connect } from "./providers/provider.js";
import { toReply, toUsage } from "./reply.js";
import { withRetries } from "./retry.js";

const NO_USAGE = "the server counts no tokens, so limits on tokens and cost cannot hold";
const BROKEN_OFF = /^(error|abort|insufficient_system_resource)$/;
const BLAMES_REPLY_CAP = /max_(completion_|new_|output_)?tokens|in the completion|output tokens/i;
const DEFAULT_CONNECTIONS = 10;
const DEFAULT_TIMEOUT_MS = 3_600_000;

/**
 * A model behind an API, ready for `evaluate`. Nothing is sent until its policy is called.
 *
 * The policy retries what may pass. It throws `ContextOverflowError` when the conversation no longer fits, and
 * `InfrastructureError` for any other fault of the provider.
 *
 * @throws InputError for an unknown provider, a missing key or address, or an option out of range.
 */
export async function createModel(options: ModelOptions): Promise<Model> {
  const { name, temperature, topP, maxTokens, maxRetries } = options;
  const { provider, modelId } = parseModelName(name);
  checkModelOptions(options);
  const endpoint = resolveEndpoint(provider, options);
  const [{ connect }, { createTransport }, { findPricing }] = await loadLibraries(provider);
  const fetch = createTransport(endpoint, options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  const client = connect({ modelId, baseURL: endpoint.baseUrl, apiKey: endpoint.apiKey, fetch }, options);
  const price = findPricing(provider.id, modelId, endpoint.baseUrl);
  const gate = new ConnectionGate(options.maxConnections ?? DEFAULT_CONNECTIONS);
  const warn = warnOnce(options);

  const policy: Policy = async ({ messages, tools, signal, onRetry }) => {
    const call: LanguageModelV3CallOptions = {
      prompt: toPrompt(messages),
      tools: tools.length > 0 ? tools.map(toTool) : undefined,
      temperature,
      topP,
      maxOutputTokens: maxTokens ?? client.maxOutputTokens,
      providerOptions: client.providerOptions as LanguageModelV3CallOptions["providerOptions"],
      abortSignal: signal,
    };
    try {
      const result = await withRetries(() => generate(client, call), { gate, maxRetries, signal, onRetry });
      result.warnings.forEach(warn);
      const usage = toUsage(result.usage);
      if (!usage) warn({ type: "unsupported", feature: "usage", details: NO_USAGE });
      return { message: toReply(result), usage, costUsd: usage && price?.(usage) };
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      if (error.kind === "filtered") return filteredCompletion(price !== undefined);
      const message = `${name}: ${error.message}`;
      if (error.kind === "overflow") {
        const opening = !messages.some(({ role }) => role === "assistant");
        if (!(opening && maxTokens && BLAMES_REPLY_CAP.test(message))) throw new ContextOverflowError(message);
        // The model never got to speak, and a setting is the cause.
        throw new InfrastructureError("model", `${message}; lower the cap of ${maxTokens} tokens on a reply`);
      }
      throw new InfrastructureError("model", message + advice(error.kind, provider));
    }
  };
  return { name, policy, settings: storedSettings(options), priced: price !== undefined };
}

/** The libraries are optional peers, and slow to load, so only those in use are. */
async function loadLibraries(
  provider: Provider,
): Promise<[{ connect: Connect }, typeof import("./transport.js"), typeof import("./price.js")]> {
  try {
    return await Promise.all([provider.load(), import("./transport.js"), import("./price.js")]);
  } catch (error) {
    if (errorCode(error) !== "ERR_MODULE_NOT_FOUND") throw error;
    const packages = `@ai-sdk/${provider.id}@${provider.sdkMajor} @pydantic/genai-prices undici@6`;
    throw new InputError(`${provider.id} models need more packages; run: npm install ${packages}`, { cause: error });
  }
}

/** One request. It calls the provider directly, since `generateText` validates the whole history on every turn. */
async function generate({ model }: Client, call: LanguageModelV3CallOptions): Promise<LanguageModelV3GenerateResult> {
  let result: LanguageModelV3GenerateResult;
  try {
    result = await model.doGenerate(call);
  } catch (error) {
    throw error instanceof Fault ? error : faultOfSdk(error);
  }
  const { unified, raw } = result.finishReason;
  // Neither is the model's doing, so neither may cost it a turn.
  if (BROKEN_OFF.test(raw ?? "")) throw new Fault("transient", `the server broke off the reply (${raw})`);
  if (result.content.length === 0 && unified === "other" && raw == null) {
    throw new Fault("transient", "the response holds no reply");
  }
  return result;
}

function faultOfSdk(error: unknown): Fault {
  const { name, responseBody, cause } = Object(error) as { name?: string; responseBody?: string; cause?: unknown };
  // The transport has thrown for every other status, so these are about a 200 that holds no reply.
  if (responseBody !== undefined) return faultOfResponse({ status: 200, headers: {}, body: responseBody });
  if (name === "AI_InvalidResponseDataError") return new Fault("transient", errorMessage(error));
  return new Fault("fatal", [error, cause].filter(Boolean).map(errorMessage).join(": "));
}

/** A prompt that a filter refuses is the same outcome as a reply that it withholds. */
function filteredCompletion(priced: boolean): Completion {
  return {
    message: { role: "assistant", text: "", interrupted: "filtered" },
    usage: { inputTokens: 0, outputTokens: 0 },
    costUsd: priced ? 0 : undefined,
  };
}

function advice(kind: FaultKind, { keyVariables }: Provider): string {
  if (kind === "key") return `; check ${keyVariables[0]}`;
  if (kind === "quota") return "; the quota is spent, so resume the run once it is renewed";
  if (kind === "unreachable") return "; check the address, and that the server is running";
  return "";
}

function warnOnce({
  name,
  onWarning = (message) => process.emitWarning(message),
}: ModelOptions): (warning: SharedV3Warning) => void {
  const told = new Set<string>();
  return (warning) => {
    if (warning.type !== "unsupported" || told.has(warning.feature)) return;
    told.add(warning.feature);
    onWarning(`${name}: ${warning.details ?? `${warning.feature} is not supported`}`);
  };
}
