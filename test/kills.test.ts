import { expect, test } from "vitest";
import { checkKills } from "./support/kills.js";

test("a run killed 5 times loses nothing", async () => {
  expect((await checkKills(5)).calls).toBe(40);
});
