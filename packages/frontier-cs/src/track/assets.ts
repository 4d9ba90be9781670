import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const here = dirname(fileURLToPath(import.meta.url));
// The build is flat, while tests run this file from `src/track`.
const ASSETS = join(here, basename(here) === "track" ? "../../assets" : "../assets");

/** The path of a file that ships with this package. */
export function assetPath(...parts: string[]): string {
  return join(ASSETS, ...parts);
}

/** Reads `assets/prompts/NAME.md` and fills in its `{{placeholders}}`. */
export function promptText(name: string, values: Record<string, string> = {}): string {
  const template = readFileSync(assetPath("prompts", `${name}.md`), "utf8").trim();
  return template.replace(/\{\{(\w+)\}\}/g, (placeholder, key: string) => values[key] ?? placeholder);
}
