import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { buildOnce, type Host } from "@trialyard/core";
import { demoDataDir } from "../demo.js";
import { download } from "../download/download.js";
import { huggingFaceFile } from "../download/source.js";
import { parseRows, type Row } from "./rows.js";

/** The revisions that Inspect Evals pins too. */
export const PINNED = {
  revision: "9375d73b1633f5239e8edb277292f00429815ac7",
  githubRevision: "c7ec558160646dbe797828ccd1a4fded503ab87c",
};

const REPOSITORY = "FrontierCS/Frontier-CS";
const ROWS_FILE = "hugging-face-rows.json";
const STATEMENTS: Record<string, string | undefined> = { algorithmic: "statement.txt", research: "readme" };
const ADVICE = "try again, or name a checkout of the repository with --data or -T data=";

/** Where problems come from. */
export interface DataOptions {
  /** A folder in the upstream layout, or `demo` for the bundled problems. Without it, the dataset is downloaded. */
  data?: string;
  /** Of the Hugging Face dataset, which gives the list of problems and their statements. */
  revision?: string;
  /** Of the GitHub repository, which gives tests and evaluators. */
  githubRevision?: string;
}

/** The folder of problems, in the upstream layout. A download happens once, and is whole or absent. */
export async function resolveDataDir(options: DataOptions, host: Host): Promise<string> {
  const { data, revision = PINNED.revision, githubRevision = PINNED.githubRevision } = options;
  if (data !== undefined) return data === "demo" ? demoDataDir : resolve(data);
  const name = [revision, githubRevision].map(encodeURIComponent).join("+");
  const partial = (extension: string): string => join(host.cacheDir, "frontier-cs/downloads", name + extension);
  return buildOnce({
    dir: join(host.cacheDir, "frontier-cs/datasets", name),
    signal: host.signal,
    async build(staging) {
      let rows: Row[] = [];
      const statements = huggingFaceFile(REPOSITORY, revision, "data/test-00000-of-00001.json");
      await download(
        { name: "the Frontier-CS statements", ...statements, advice: ADVICE },
        partial(".json"),
        host,
        async () => {
          rows = parseRows(await readFile(partial(".json")));
        },
      );
      const github = (process.env.TRIALYARD_GITHUB_ENDPOINT || "https://github.com").replace(/\/+$/, "");
      const url = `${github}/${REPOSITORY}/archive/${githubRevision}.tar.gz`;
      await download({ name: "the Frontier-CS tests", url, advice: ADVICE }, partial(".tar.gz"), host, async () => {
        host.progress("unpacking the Frontier-CS tests");
        const { extractArchive } = await import("../download/extract.js");
        await extractArchive(
          partial(".tar.gz"),
          staging,
          /^(algorithmic|research)\/(problems|solutions|judge\/include)\//,
        );
        if (!Object.keys(STATEMENTS).some((track) => existsSync(join(staging, track))))
          throw new Error("it holds no problems");
      });
      for (const { category, problem_id, statement } of rows) {
        const [folder, file] = [join(staging, category, "problems", problem_id), STATEMENTS[category]];
        if (file && statement && existsSync(folder)) await writeFile(join(folder, file), statement);
      }
      await writeFile(
        join(staging, ROWS_FILE),
        JSON.stringify(rows.map(({ category, problem_id }) => [category, problem_id])),
      );
    },
  });
}

/** The category and id of each row of a downloaded dataset. */
export async function readRowIds(dataDir: string): Promise<[category: string, id: string][]> {
  return JSON.parse(await readFile(join(dataDir, ROWS_FILE), "utf8"));
}
