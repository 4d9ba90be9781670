import { createHash } from "node:crypto";

/** Hashes its parts to an unsigned 32-bit seed. Stored runs depend on it, so it never changes. */
export function deriveSeed(...parts: (string | number)[]): number {
  return createHash("sha256").update(JSON.stringify(parts)).digest().readUInt32BE(0);
}
