/**
 * Turns a program's output into text for a model: at most about `maxBytes`, keeping the head and the tail with a
 * note between them. Bytes that are not UTF-8, and half a surrogate pair, become U+FFFD.
 */
export function clipOutput(output: string | Uint8Array, maxBytes = 16_384): string {
  const bytes = typeof output === "string" ? Buffer.from(output) : output;
  const decode = (part: Uint8Array): string => new TextDecoder().decode(part);
  if (bytes.length <= maxBytes) return decode(bytes);
  const half = Math.floor(maxBytes / 2);
  const headEnd = characterStart(bytes, half, -1);
  const tailStart = characterStart(bytes, bytes.length - half, 1);
  const note = `\n[... ${tailStart - headEnd} bytes left out ...]\n`;
  return decode(bytes.subarray(0, headEnd)) + note + decode(bytes.subarray(tailStart));
}

/** Moves a cut off the continuation bytes of a character, of which there are at most three. */
function characterStart(bytes: Uint8Array, cut: number, direction: 1 | -1): number {
  let at = cut;
  while (Math.abs(at - cut) < 3 && at > 0 && ((bytes[at] ?? 0) & 0xc0) === 0x80) at += direction;
  return at;
}
