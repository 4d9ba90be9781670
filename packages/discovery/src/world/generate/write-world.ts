import { mkdir, open } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Tinypool } from "tinypool";
import { packagePath } from "../../assets.js";
import { encodeBgzf } from "../formats/bgzf.js";
import { METABOLITES } from "../model/assays.js";
import { BLOCK, Genome } from "../model/genome.js";
import type { Settings } from "../model/settings.js";
import { IMAGE_FOLDERS, range } from "../names.js";
import { vcfHeader } from "../release/vcf.js";
import type { GenerateWorldOptions } from "../world.js";
import type { Jobs, Site } from "./worker.js";

/** A job has about this many values to compute: enough to dwarf its overhead, and few enough to stop soon. */
const JOB_SIZE = 2_000_000;

/** Writes `release` and `sealed` into `dir`, on worker threads. When it settles, no thread writes any more. */
export async function writeWorld(
  settings: Settings,
  options: Pick<GenerateWorldOptions, "dir" | "threads" | "onProgress" | "signal">,
): Promise<void> {
  const { dir, threads = Math.min(availableParallelism(), 8), onProgress, signal } = options;
  const folders = ["sealed", "release", ...(settings.imaging ? IMAGE_FOLDERS.map((name) => `release/${name}`) : [])];
  for (const folder of folders) await mkdir(join(dir, folder), { recursive: true });
  const site: Site = { settings, dir, genotypes: Genome.allocate(settings) };
  const filename = pathToFileURL(packagePath("dist/world-worker.js")).href;
  const pool = new Tinypool({ filename, minThreads: threads, maxThreads: threads, execArgv: [] });

  const { people, proteins, variants, imagedShare, slices, frames } = settings;
  const batches = {
    genotypes: inBatches(variants / BLOCK, 3 * people),
    proteins: inBatches(proteins, 3 * people),
    metabolites: inBatches(METABOLITES, 4 * people),
    images: settings.imaging ? inBatches(people, imagedShare * (slices * frames + 4) * 1500) : [],
  };
  const total = Object.values(batches).flat().length + 4;
  let done = 0;
  async function run<Job extends keyof Jobs>(
    job: Job,
    input: Parameters<Jobs[Job]>[0],
  ): Promise<ReturnType<Jobs[Job]>> {
    signal?.throwIfAborted();
    const output = await pool.run({ site, job, input });
    onProgress?.(++done / total);
    return output;
  }
  const ahead = 2 * threads;

  try {
    const vcf = await open(join(dir, "release/genotypes.vcf.gz"), "w");
    try {
      await vcf.writeFile(vcfHeader(settings));
      for await (const lines of inOrder(batches.genotypes, ahead, (blocks) => run("genotypes", blocks)))
        await vcf.writeFile(lines);
      await vcf.writeFile(encodeBgzf(""));
    } finally {
      await vcf.close();
    }
    const tables = run("tables", undefined);
    tables.catch(() => {});
    const [pairs, metabolites]: [number[][], number[]] = [[], []];
    for await (const sizes of inOrder(batches.proteins, 8 * ahead, (batch) => run("proteins", batch)))
      pairs.push(...sizes);
    for await (const sizes of inOrder(batches.metabolites, ahead, (batch) => run("metabolites", batch)))
      metabolites.push(...sizes);
    for await (const _ of inOrder(batches.images, ahead, (batch) => run("images", batch)));
    await Promise.all([
      tables,
      run("footer", { layer: "proteomics", sizes: pairs.map(([size]) => size) }),
      run("footer", { layer: "transcriptomics", sizes: pairs.map(([, size]) => size) }),
      run("footer", { layer: "metabolomics", sizes: metabolites }),
    ]);
  } finally {
    pool.cancelPendingTasks();
    await pool.destroy();
  }
}

function inBatches(count: number, sizeOfEach: number): number[][] {
  const [all, length] = [range(count), Math.ceil(JOB_SIZE / sizeOfEach)];
  return range(Math.ceil(count / length)).map((batch) => all.slice(batch * length, (batch + 1) * length));
}

/** Gives results in order, with a bounded number under way, so that memory stays flat behind a slow disk. */
async function* inOrder<Item, Output>(
  items: Item[],
  ahead: number,
  work: (item: Item) => Promise<Output>,
): AsyncIterable<Output> {
  const underWay: Promise<Output>[] = [];
  for (const item of items) {
    const started = work(item);
    started.catch(() => {});
    if (underWay.push(started) >= ahead) yield* underWay.splice(0, 1);
  }
  yield* underWay;
}
