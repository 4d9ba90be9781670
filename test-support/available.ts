import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The path of the first of these programs that is on the PATH. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** For `describe.runIf`: says why tests are skipped, and fails instead under `TRIALYARD_TEST_ALL`, which CI sets. */
export function available(found: unknown, what: string): boolean {
  if (found) return true;
  if (process.env.TRIALYARD_TEST_ALL) throw new Error(`these tests need ${what}`);
  process.stderr.write(`Skipped the tests that need ${what}.\n`);
  return false;
}
