import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { expect, test } from "vitest";
import { appendTo } from "./append-to.js";

test("a full disk is reported as such", async () => {
  const appending = appendTo("/dev/full", (file) => pipeline(Readable.from(["a"]), file));
  await expect(appending).rejects.toMatchObject({ code: "ENOSPC" });
});
