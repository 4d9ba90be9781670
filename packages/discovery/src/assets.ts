import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The path of a file of this package, whether this runs from `src` or from `dist`. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

/** The text of a file under `assets`. */
export function readAsset(path: string): string {
  return readFileSync(packagePath(`assets/${path}`), "utf8");
}
