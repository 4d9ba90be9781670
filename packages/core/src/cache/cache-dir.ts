import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** `TRIALYARD_CACHE`, or else `trialyard` in the user's cache folder. */
export function defaultCacheDir(): string {
  const { TRIALYARD_CACHE, XDG_CACHE_HOME } = process.env;
  if (TRIALYARD_CACHE) return resolve(TRIALYARD_CACHE);
  const usual = process.platform === "darwin" ? "Library/Caches" : ".cache";
  return join(XDG_CACHE_HOME || join(homedir(), usual), "trialyard");
}
