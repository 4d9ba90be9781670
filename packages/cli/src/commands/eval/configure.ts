import { InputError, type Model } from "@trialyard/core";
import { commaList } from "../../flags/values.js";
import type { EvalFlags } from "./command.js";

/** `-T solver=`, `-T scorer=` and `-T sandbox=` are other spellings of flags, which win over them. */
export function liftRunOptions(flags: EvalFlags): EvalFlags {
  const { solver, scorer, sandbox, ...option } = flags.option ?? {};
  return {
    ...flags,
    option,
    solver: flags.solver ?? solver?.toString(),
    scorer: flags.scorer ?? (scorer === undefined ? undefined : commaList(String(scorer))),
    sandbox: flags.sandbox ?? sandbox?.toString(),
  };
}

/** Baselines stay names, since each benchmark has its own. */
export async function configureModels(
  flags: EvalFlags,
  onWarning: (message: string) => void,
): Promise<(Model | string)[]> {
  const names = flags.model ?? commaList(process.env.TRIALYARD_MODEL ?? "");
  if (names.length === 0) throw new InputError("name a model with --model, or in TRIALYARD_MODEL");
  const { temperature, topP, maxTokens, reasoningEffort, maxConnections, maxRetries } = flags;
  const settings = { temperature, topP, maxTokens, reasoningEffort, maxConnections, maxRetries, onWarning };
  // Beside a local model, the address is that model's, and another provider's key must not be sent to it.
  const compatible = names.filter((name) => name.startsWith("openai-compatible/"));
  const addressed = compatible.length > 0 ? compatible : names;
  return Promise.all(
    names.map(async (name) => {
      if (name.startsWith("baseline/")) return name;
      const { createModel } = await import("@trialyard/core/models");
      const baseUrl = addressed.includes(name) ? flags.modelBaseUrl : undefined;
      if (flags.queue && baseUrl && !compatible.includes(name))
        throw new InputError(`with --queue, give the address of ${name} to the workers, who hold its key`);
      // With a queue this model is only described, and the workers call their own.
      const standIns = flags.queue
        ? { apiKey: "unused", baseUrl: baseUrl ?? (compatible.includes(name) ? "http://unused.invalid" : undefined) }
        : {};
      return createModel({ name, baseUrl, providerOptions: flags.modelOption, ...settings, ...standIns });
    }),
  );
}
