import { evaluate, InfrastructureError } from "@trialyard/core";
import { scriptedModel } from "@trialyard/core/testing";
import { frontierCs } from "@trialyard/frontier-cs";
import { sandboxes } from "../../test-support/sandboxes.js";

export const MARKUP = '</script><img src="http://127.0.0.1:9/x" onerror="document.title=1"><b id="injected">bold</b>';

/** A Frontier-CS run with a scored episode, one at its limit and an errored one, by a model that writes mischief. */
export async function writeMischievousRun(logDir: string): Promise<string> {
  const usage = { inputTokens: 130, outputTokens: 7, cacheReadTokens: 100 };
  const model = scriptedModel(
    async ({ messages, tools, turn }) => {
      if (messages[1].text.includes("Hidden order")) throw new InfrastructureError("model", "=1+1 is down");
      if (turn === 0 || /bin/i.test(messages[1].text.split("\n")[0])) {
        return {
          text: `${MARKUP} \uD83D`,
          reasoning: "Hm.",
          usage,
          toolCalls: [
            { name: "bash", arguments: { command: `echo '${MARKUP}'` } },
            { name: "python", arguments: "{oops" },
          ],
        };
      }
      return { ...(await frontierCs.create().baselines!.demo({ messages, tools })).message, usage };
    },
    { name: "=scripted/model" },
  );
  const [run] = await evaluate({
    benchmarks: [frontierCs.create({ data: "demo", message_limit: 8 })],
    models: [model],
    sandboxes,
    logDir,
  });
  return run.dir;
}
