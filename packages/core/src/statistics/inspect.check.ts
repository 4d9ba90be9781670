import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, test } from "vitest";
import { pythonWith } from "../../../../scripts/python-env.mjs";
import { estimate } from "./estimate.js";

const SCRIPT = fileURLToPath(new URL("../../test/inspect-stderr.py", import.meta.url));

test("standard errors, plain and clustered, equal Inspect AI's", async () => {
  const task = fc.record({
    cluster: fc.constantFrom(..."abcdefgh"),
    values: fc.array(
      fc.integer({ min: -300, max: 1000 }).map((points) => points / 1000),
      { minLength: 1, maxLength: 5 },
    ),
  });
  const runs = fc.sample(fc.array(task, { minLength: 1, maxLength: 80, size: "max" }), 300);
  const python = await pythonWith(["inspect-ai==0.3.298"]);
  const theirs = JSON.parse(execFileSync(python, [SCRIPT], { input: JSON.stringify(runs), encoding: "utf8" }));

  for (const [index, tasks] of runs.entries()) {
    for (const clustered of [false, true]) {
      const { stderr } = estimate(
        tasks.flatMap(({ cluster, values }, id) =>
          values.map((value) => ({ task: { id: `${id}`, cluster: clustered ? cluster : undefined }, value })),
        ),
      );
      // Inspect gives 0 where the error is undefined.
      expect(stderr ?? 0).toBeCloseTo(theirs[index][Number(clustered)], 12);
    }
  }
});
