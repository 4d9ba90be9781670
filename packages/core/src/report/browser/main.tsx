import { type JSX, render } from "preact";
import type { BenchmarkReport, ReportData } from "../report-data.js";
import { EpisodeTable } from "./episode-table.js";
import { EpisodeView } from "./episode-view.js";
import { count } from "./format.js";
import { Leaderboard } from "./leaderboard.js";
import { PanelView } from "./panels.js";
import { type Route, useRoute } from "./route.js";
import { usePart, useVersion } from "./source.js";

function App(): JSX.Element {
  const [route, version] = [useRoute(), useVersion()];
  const data = usePart<ReportData>("data", version);
  if (!data) return <p class="note">Loading…</p>;
  const owner = data.benchmarks.find(({ episodes }) => episodes.some(({ id }) => id === route.episode));
  const benchmark = owner ?? data.benchmarks.find(({ name }) => name === route.benchmark) ?? data.benchmarks.at(0);
  const row = owner?.episodes.find(({ id }) => id === route.episode);
  const warnings = [
    ...(version < 0 ? ["The viewer has stopped, so this page no longer follows the runs."] : []),
    ...(route.episode && !row ? ["This report has no such episode."] : []),
    ...data.warnings,
  ];
  return (
    <>
      <header>
        <h1>Trialyard</h1>
        <nav>
          {data.benchmarks.map(({ name }) => (
            <a
              key={name}
              href={`#${new URLSearchParams({ benchmark: name })}`}
              aria-current={name === benchmark?.name ? "page" : undefined}
            >
              {name}
            </a>
          ))}
        </nav>
      </header>
      <main>
        {warnings.slice(0, 10).map((warning) => (
          <p key={warning} class="card wide bad" role="alert">
            {warning}
          </p>
        ))}
        {row ? (
          <EpisodeView row={row} turn={route.turn} />
        ) : benchmark ? (
          <Overview benchmark={benchmark} route={route} />
        ) : (
          <p class="note">There are no runs yet.</p>
        )}
      </main>
    </>
  );
}

function Overview({ benchmark, route }: { benchmark: BenchmarkReport; route: Route }): JSX.Element {
  const { runs, panels, episodes, unanalysed } = benchmark;
  const excluded = [...new Set(runs.flatMap((run) => run.excluded.map(({ id, reason }) => `${id}: ${reason}`)))];
  return (
    <>
      <Leaderboard benchmark={benchmark} />
      {panels.map((panel) => (
        <PanelView key={panel.title} panel={panel} runs={runs.map(({ label }) => label)} />
      ))}
      {unanalysed > 0 && (
        <p class="card wide note">
          Still analysing {count(unanalysed)} episodes, which the panels and findings do not cover yet.
        </p>
      )}
      <EpisodeTable episodes={episodes} route={route} />
      {excluded.length > 0 && (
        <details class="card wide">
          <summary>{excluded.length} problems are left out</summary>
          <div class="prose">{excluded.join("\n")}</div>
        </details>
      )}
    </>
  );
}

render(<App />, document.getElementById("app") ?? document.body);
