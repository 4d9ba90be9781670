import type { EpisodeOutcome } from "../contracts/record.js";
import { totalSpending } from "../episode/to-record.js";
import { headlineScore } from "../statistics/summarise.js";
import type { RunLabel, RunProgress } from "./options.js";

/** Running counts of a run, at a constant cost for each episode. */
export class Tally {
  private readonly counts = { scored: 0, errored: 0, skipped: 0, running: 0, retries: 0 };
  private readonly startedAt = performance.now();
  private scoreSum = 0;
  private costUsd: number | null = 0;
  private ended = 0;

  constructor(
    private readonly run: RunLabel & { episodes: number },
    private readonly toPlay: number,
    private readonly onProgress?: (progress: RunProgress) => void,
  ) {}

  get errored(): number {
    return this.counts.errored;
  }

  addResult({ result }: Pick<EpisodeOutcome, "result">): void {
    if (result) this.counts[result.status]++;
    this.scoreSum += headlineScore(result) ?? 0;
  }

  addSpending(spending: Partial<Pick<EpisodeOutcome, "usage" | "costUsd" | "retries">>): void {
    const { costUsd } = totalSpending([spending]);
    this.costUsd = costUsd === null || this.costUsd === null ? null : this.costUsd + costUsd;
    this.counts.retries += spending.retries ?? 0;
  }

  begin(): void {
    this.counts.running++;
    this.report();
  }

  end(outcome: Pick<EpisodeOutcome, "result">): void {
    this.counts.running--;
    this.ended++;
    this.addResult(outcome);
    this.report();
  }

  report(): void {
    const secondsEach = (performance.now() - this.startedAt) / 1000 / this.ended;
    this.onProgress?.({
      ...this.run,
      ...this.counts,
      mean: this.counts.scored > 0 ? this.scoreSum / this.counts.scored : null,
      costUsd: this.costUsd,
      secondsLeft: this.ended > 0 ? secondsEach * (this.toPlay - this.ended) : null,
    });
  }
}
