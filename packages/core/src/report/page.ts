import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The page, in two halves between which data may go. Its policy lets it run its own script and reach nothing else. */
export function pageHalves({ served }: { served: boolean }): [string, string] {
  const root = dirname(createRequire(import.meta.url).resolve("@trialyard/core/package.json"));
  const [script, style] = ["js", "css"].map((extension) =>
    readFileSync(join(root, `dist/report-page.${extension}`), "utf8"),
  );
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'${served ? "; connect-src 'self'" : ""}`;
  const head = [
    '<!doctype html><html lang="en"><head><meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">',
    `<title>Trialyard report</title><style>${style}</style></head><body><div id="app"></div>`,
  ];
  return [head.join("\n"), `<script>${script}</script></body></html>\n`];
}
