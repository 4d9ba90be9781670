import { createHash } from "node:crypto";
import fs, { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { host } from "../../../../test-support/sandboxes.js";
import { tempDir } from "../../../../test-support/temp-dir.js";
import { startFtpServer } from "../../test/file-server.js";
import { download } from "./download.js";

// No two words are alike, so a byte at a wrong offset shows.
const file = Buffer.from(Uint32Array.from({ length: 250_000 }, (_, index) => index).buffer);
const md5 = (bytes: Buffer) => createHash("md5").update(bytes).digest("hex");

async function serve(word?: "overtaking") {
  const { url, offsets, close } = await startFtpServer(file, word);
  onTestFinished(() => void close());
  const path = join(tempDir(), "file");
  const use = vi.fn(async () => expect(readFileSync(path).equals(file)).toBe(true));
  const get = (hex = md5(file)) =>
    download({ name: "it", url, advice: "", checksum: { algorithm: "md5", hex } }, path, host, use);
  return { offsets, use, get, path };
}

test("a download keeps all that came before a cut, also where queued writes would lag", async () => {
  for (const name of ["write", "writev"] as const) {
    const prompt = fs[name];
    const lagging = vi.spyOn(fs, name).mockImplementation((...args) => void setTimeout(prompt, 100, ...args));
    onTestFinished(() => lagging.mockRestore());
  }
  const { offsets, use, get } = await serve();
  await get();
  expect(offsets).toEqual([0, file.length / 2]);
  expect(use).toHaveBeenCalledOnce();
});

test("a download is whole when word of a cut overtakes the data", async () => {
  const { offsets, use, get } = await serve("overtaking");
  await get();
  expect(offsets).toHaveLength(2);
  expect(use).toHaveBeenCalledOnce();
});

test("a leftover that is longer than the file is replaced", async () => {
  const { offsets, use, get, path } = await serve();
  writeFileSync(path, Buffer.alloc(file.length + 1));
  await get();
  expect(offsets[0]).toBe(0);
  expect(use).toHaveBeenCalledOnce();
});

test("a file with another checksum is not used", async () => {
  const { use, get } = await serve();
  await expect(get("0")).rejects.toThrow("md5 checksum");
  expect(use).not.toHaveBeenCalled();
});
