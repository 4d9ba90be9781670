// Bundles the report's page into dist, with the licences of the libraries that end up in it.
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";

const common = { bundle: true, minify: true, logLevel: "warning", legalComments: "none" };
await build({ ...common, entryPoints: ["src/report/browser/style.css"], outfile: "dist/report-page.css" });
const outfile = "dist/report-page.js";
const { metafile } = await build({
  ...common,
  entryPoints: ["src/report/browser/main.tsx"],
  outfile,
  target: "es2022",
  metafile: true,
});

const used = Object.entries(metafile.outputs[outfile].inputs).filter(([, { bytesInOutput }]) => bytesInOutput > 0);
const libraries = new Set(used.flatMap(([path]) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
const notices = [...libraries].sort().map((dir) => {
  const licence = readdirSync(dir).find((name) => /^licen[cs]e/i.test(name));
  return `${dir.replace(/.*node_modules\//, "")}\n${readFileSync(`${dir}/${licence}`, "utf8").replaceAll("\r", "").trim()}`;
});
appendFileSync(outfile, `/*\n${notices.join("\n\n").replaceAll("*/", "* /")}\n*/\n`);
