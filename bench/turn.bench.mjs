// A discovery turn that imports the stack and fits one regression: forked, against the first turn's cold interpreter.
import assert from "node:assert/strict";
import { openEnvironment } from "@trialyard/core";
import { discovery } from "@trialyard/discovery";
import { createSandboxProvider } from "@trialyard/sandbox";
import { medianMs } from "./measure.mjs";

const PROGRAM = `\`\`\`python
import numpy as np, pandas as pd, pyarrow, scipy.stats, sklearn.linear_model, skimage.measure
import statsmodels.api as sm
x = np.random.rand(1000)
print(round(sm.OLS(2 * x, sm.add_constant(x)).fit().params[1]))
\`\`\``;

const sandboxes = createSandboxProvider();
const environment = await openEnvironment({ benchmark: discovery.create({ participants: 200 }), sandboxes });
const rollouts = await environment.resetGroup(3, { seed: 0 });
const turn = async (rollout) => assert.match((await rollout.step(PROGRAM)).observation[0].text, /^2\n/);
// An empty program opens the sandbox, which is no part of either figure.
for (const rollout of rollouts) await rollout.step("```python\npass\n```");
const cold = await medianMs(3, (round) => turn(rollouts[round]));
const forked = await medianMs(21, () => turn(rollouts[0]));
await environment.close();
await sandboxes.close();
console.log(`cold ${cold.toFixed(0)} ms, forked ${forked.toFixed(0)} ms: ${(cold / forked).toFixed(0)}× faster`);
