import { expect, test } from "vitest";
import { checkKills } from "./support/kills.js";

test("a run killed 50 times loses nothing", async () => {
  const figures = await checkKills(50);
  console.log(figures);
  expect(figures.calls).toBe(400);
});
