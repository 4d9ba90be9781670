import { createHash } from "node:crypto";
import type { Analysis } from "../contracts/analysis.js";
import { errorMessage } from "../contracts/errors.js";
import { groupBy } from "../statistics/estimate.js";
import type { RunManifest } from "../store/manifest.js";
import { findRuns, openRun } from "../store/run.js";
import { describeBenchmark } from "./describe-benchmark.js";
import type { ReportData } from "./report-data.js";
import { type Entry, RunIndex } from "./run-index.js";

/** Which runs to show. */
export interface ReportOptions {
  /** Run folders, or folders that hold some. */
  paths: string[];
  /** Gives the `analysis` of a run's benchmark. Without one, a run has the general tables only. */
  analysisFor?(manifest: RunManifest): Analysis | undefined | Promise<Analysis | undefined>;
}

/** All the runs of a report. */
export class Catalogue {
  private indexes = new Map<string, RunIndex>();
  private readonly unanalysable = new Set<string>();
  private unreadable: string[] = [];

  constructor(private readonly options: ReportOptions) {}

  /** Looks for new runs and episodes, and says whether anything changed. */
  async refresh(): Promise<boolean> {
    const [found, unreadable] = [new Map<string, RunIndex>(), [] as string[]];
    let changed = false;
    for (const dir of new Set(this.options.paths.flatMap((path) => findRuns(path)))) {
      try {
        const run = openRun(dir);
        // A copied folder has the id of its original.
        const copy = [...found.values()].some((other) => other.run.manifest.id === run.manifest.id);
        const key = createHash("sha256")
          .update(copy ? dir : run.manifest.id)
          .digest("hex")
          .slice(0, 8);
        const index = this.indexes.get(dir) ?? new RunIndex(run, key, await this.findAnalysis(run.manifest));
        changed = index.refresh(run) || !this.indexes.has(dir) || changed;
        found.set(dir, index);
      } catch (error) {
        unreadable.push(errorMessage(error));
      }
    }
    changed ||= found.size !== this.indexes.size || unreadable.join() !== this.unreadable.join();
    [this.indexes, this.unreadable] = [found, unreadable];
    return changed;
  }

  *entries(): Iterable<[RunIndex, Entry]> {
    for (const index of this.indexes.values()) for (const entry of index.entries.values()) yield [index, entry];
  }

  data(): ReportData {
    const warnings = [...this.unreadable, ...this.unanalysable];
    const groups = groupBy(this.indexes.values(), ({ run }) => run.manifest.benchmark.name);
    return { benchmarks: groups.map((indexes) => describeBenchmark(indexes, warnings)), warnings };
  }

  private async findAnalysis(manifest: RunManifest): Promise<Analysis | undefined> {
    try {
      return await this.options.analysisFor?.(manifest);
    } catch (error) {
      this.unanalysable.add(`${manifest.benchmark.name} is shown without its own panels: ${errorMessage(error)}`);
      return undefined;
    }
  }
}
