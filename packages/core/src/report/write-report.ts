import { gzipSync } from "node:zlib";
import { InputError } from "../contracts/errors.js";
import { Catalogue, type ReportOptions } from "./catalogue.js";
import { pageHalves } from "./page.js";
import { writeWhole } from "./write-whole.js";

/** Writes one HTML file that needs no network. Gives the number of episodes, and what could not be read. */
export async function writeReport(
  options: ReportOptions & { out: string },
): Promise<{ episodes: number; warnings: string[] }> {
  const catalogue = new Catalogue(options);
  await catalogue.refresh();
  let data = catalogue.data();
  if (data.benchmarks.length === 0)
    throw new InputError(data.warnings[0] ?? `there is no run in ${options.paths.join(", ")}`);
  const [head, tail] = pageHalves({ served: false });
  function* pieces(): Iterable<string> {
    yield head;
    for (const [index, entry] of catalogue.entries()) {
      const page = index.read(entry);
      if (page) yield block(`episode/${encodeURIComponent(entry.id)}`, page);
    }
    data = catalogue.data();
    yield block("data", data);
    yield tail;
  }
  await writeWhole(options.out, pieces());
  return { episodes: data.benchmarks.reduce((sum, { episodes }) => sum + episodes.length, 0), warnings: data.warnings };
}

/** Base64 holds no markup, and a browser unpacks only the episodes that are opened. */
function block(id: string, value: object): string {
  return `<script type="application/gzip" id="${id}">${gzipSync(JSON.stringify(value)).toString("base64")}</script>\n`;
}
