import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync, unlinkSync, utimes, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "../contracts/errors.js";
import { processMark, processState } from "./process-mark.js";

const HEARTBEAT_MS = 5_000;
const SILENCE_MS = 30_000;

/** A hold on something shared between processes. It lapses when its process dies. */
export interface Claim {
  release(): void;
}

/** Adds a claim to the folder of claims `dir`. Any number may stand together. */
export function addClaim(dir: string): Claim {
  mkdirSync(dir, { recursive: true });
  const path = join(dir, `${processMark()}.${randomBytes(4).toString("hex")}`);
  writeFileSync(path, "");
  // Other machines cannot see this process, so they go by the file's age.
  const heartbeat = setInterval(() => utimes(path, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
  return {
    release() {
      clearInterval(heartbeat);
      rmSync(path, { force: true });
    },
  };
}

/** Counts the claims in `dir` whose processes live, and removes the others. */
export function countClaims(dir: string): number {
  let names: string[];
  try {
    names = readdirSync(dir);
  } catch (error) {
    if (errorCode(error) === "ENOENT") return 0;
    throw error;
  }
  return names.filter((name) => {
    const path = join(dir, name);
    const state = processState(name.split(".")[0] ?? "");
    const heardAt = (): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (state === "alive" || (state === "elsewhere" && Date.now() - heardAt() < SILENCE_MS)) return true;
    try {
      unlinkSync(path);
    } catch {
      // Only tidying: a rival may have been quicker, and a reader may have no right to write.
    }
    return false;
  }).length;
}

/** Takes the only claim in `dir`, waiting for other holders. Gives undefined after `timeoutMs`. */
export async function lock(
  dir: string,
  { timeoutMs = Number.POSITIVE_INFINITY, signal }: { timeoutMs?: number; signal?: AbortSignal } = {},
): Promise<Claim | undefined> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    // Claiming before counting means that two rivals may both withdraw, but never both win.
    const claim = addClaim(dir);
    if (countClaims(dir) === 1) return claim;
    claim.release();
    if (performance.now() >= deadline) return undefined;
    await sleep(20 + Math.random() * 80);
    signal?.throwIfAborted();
  }
}
