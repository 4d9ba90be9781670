import fc from "fast-check";
import { expect, test } from "vitest";
import { clipOutput } from "./clip-output.js";

test("keeps the head and the tail, and says how much is left out", () => {
  expect(clipOutput(`abc${"x".repeat(100)}def`, 6)).toBe("abc\n[... 100 bytes left out ...]\ndef");
  expect(clipOutput("short")).toBe("short");
});

test("mends bytes that are not UTF-8, and half a surrogate pair", () => {
  expect(clipOutput(Uint8Array.of(0x61, 0xff))).toBe("a\uFFFD");
  expect(clipOutput("a\uD83D")).toBe("a\uFFFD");
});

test("never cuts a character in two", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom("a", "é", "€", "😀"), maxLength: 60 }), fc.nat(40), (text, size) => {
      const [head, tail = ""] = clipOutput(text, size).split(/\n\[.*\]\n/);
      expect(text.startsWith(head) && text.endsWith(tail)).toBe(true);
      expect(Buffer.byteLength(head + tail)).toBeLessThanOrEqual(size);
    }),
  );
});
