// The cost of a command and of a fresh sandbox, against a bare spawn. Docker is measured where DOCKER_HOST is set.
import { execFileSync } from "node:child_process";
import { createSandboxProvider } from "@trialyard/sandbox";
import { medianMs } from "./measure.mjs";

const bare = await medianMs(50, () => execFileSync("true"));
for (const driver of process.env.DOCKER_HOST ? ["bwrap", "docker"] : ["bwrap"]) {
  const sandboxes = createSandboxProvider({ driver });
  const environment = await sandboxes.prepare({});
  const fresh = await medianMs(10, async () => (await environment.open()).close());
  const sandbox = await environment.open();
  const command = await medianMs(200, () => sandbox.run({ argv: ["true"] }));
  await sandboxes.close();
  const describe = (ms) => `${ms.toFixed(1)} ms (${(ms / bare).toFixed(1)}× a bare spawn)`;
  console.log(`${driver}: a command ${describe(command)}; opening and closing a sandbox ${describe(fresh)}`);
}
