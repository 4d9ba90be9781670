import { calcPrice, type PriceOptions } from "@pydantic/genai-prices";
import type { Usage } from "../contracts/policy.js";

/** What a call costs in US dollars at list prices, or nothing when the model has no known price. */
export function findPricing(
  providerId: string,
  modelId: string,
  baseUrl: string,
): ((usage: Usage) => number | undefined) | undefined {
  // A compatible server charges its host's prices where the host is known. Otherwise it is taken for a gateway
  // to the maker that the model's name points to.
  const sources: PriceOptions[] =
    providerId === "openai-compatible" ? [{ providerApiUrl: baseUrl }, {}] : [{ providerId }];
  const known = sources
    .map((source) => calcPrice({ input_tokens: 1, output_tokens: 1 }, modelId, source))
    .find(Boolean);
  if (!known) return undefined;
  return ({ inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 }) => {
    const usage = {
      // Some gateways leave cached tokens out of the total, which the calculator would refuse.
      input_tokens: Math.max(inputTokens, cacheReadTokens + cacheWriteTokens),
      output_tokens: outputTokens,
      cache_read_tokens: cacheReadTokens,
      cache_write_tokens: cacheWriteTokens,
    };
    return calcPrice(usage, modelId, { providerId: known.provider.id })?.total_price;
  };
}
