/**
 * Problems whose checker is known to be wrong, by id. `checkerSha256` begins the hash of the faulty source, so that a
 * mended revision, or another problem of the same id, is not flagged.
 */
const KNOWN_BROKEN: Record<string, { checkerSha256: string; reason: string }> = {
  11: {
    checkerSha256: "1f2a4d93c7ca",
    reason:
      "the checker overflows a buffer on correct answers; the official judge then gives 0, and this one the ratio",
  },
  22: {
    checkerSha256: "9b11cd058e6d",
    reason: "the checker overflows a buffer, and its formula is reported to be wrong",
  },
  23: { checkerSha256: "c00c4204134d", reason: "the public cases accept any output, even none" },
  61: {
    checkerSha256: "4356fd4383c8",
    reason: "the checker reads another format than the statement gives, and can crash",
  },
  64: { checkerSha256: "399c10b6dd45", reason: "the checker fails on the problem's own input" },
  82: { checkerSha256: "31d35ac53eb8", reason: "the interactor rejects one of the problem's own inputs" },
  145: { checkerSha256: "047f98c4c5c4", reason: "the checker can run past its time limit" },
  213: {
    checkerSha256: "f1a043243d9b",
    reason: "the checker reads two numbers for a move, and the statement gives three",
  },
};

/** Why a problem's scores mean nothing, if that is known. */
export function knownFault(id: string, checkerSha256: string): string | undefined {
  const known = Object.hasOwn(KNOWN_BROKEN, id) ? KNOWN_BROKEN[id] : undefined;
  return known && checkerSha256.startsWith(known.checkerSha256) ? known.reason : undefined;
}
