import { join } from "node:path";
import { fileURLToPath } from "node:url";
import pLimit from "p-limit";
import { mean } from "simple-statistics";
import { expect, test } from "vitest";
import { PEERS, runPython } from "../../../test-support/python.js";
import { tempDir } from "../../../test-support/temp-dir.js";
import { generateWorld, scoreSubmission } from "../src/index.js";
import { studyWorld } from "./study-world.js";

const seeds = (count: number) => Array.from({ length: count }, (_, n) => Number(process.env.FIRST_SEED ?? 5000) + n);

test("mean T1 tracks severity modestly, and a careful reader well", async () => {
  const rows = await pLimit(2).map(seeds(10), async (seed) => {
    const { world, meanT1, phenotype } = await studyWorld({ seed });
    return [meanT1, phenotype].map(
      (file) => scoreSubmission({ truth: world.truth, submission: {}, phenotype: file }).details.phenotypeR!,
    );
  });
  const [level, reader] = [0, 1].map((column) => mean(rows.map((row) => row[column])));
  console.log({ level, reader });
  expect([level > 0.45, level < 0.62, reader >= 0.75]).toEqual([true, true, true]);
});

test.each(["standard", "hard"] as const)(
  "disease-blind features hardly find the drivers of %s worlds",
  async (tier) => {
    const root = tempDir();
    const dirs = await pLimit(2).map(seeds(60), async (seed) => {
      await generateWorld({ seed, tier, null: false, imaging: false, threads: 1, dir: join(root, String(seed)) });
      return join(root, String(seed));
    });
    const found = JSON.parse(
      await runPython(
        [...PEERS.readers, "scikit-learn==1.7.2"],
        [fileURLToPath(new URL("leaks.py", import.meta.url)), ...dirs],
      ),
    );
    console.log(tier, found);
    expect(found.picks).toBeLessThanOrEqual(3 * found.chance);
    for (const auc of Object.values<number>(found.auc)) expect(Math.abs(auc - 0.5)).toBeLessThan(0.06);
  },
);
