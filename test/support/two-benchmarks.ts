import { readFileSync } from "node:fs";
import { findRuns, headlineScore, openRun } from "@trialyard/core";
import type { ScriptedReply } from "@trialyard/core/testing";
import { demoDataDir } from "@trialyard/frontier-cs";

const python = (code: string) => `\`\`\`python\n${code}\n\`\`\``;
const call = (name: string, given: object): ScriptedReply => ({
  text: "",
  toolCalls: [{ name, arguments: given as never }],
});
const solution = readFileSync(`${demoDataDir}/algorithmic/solutions/golomb-ruler/baseline.cpp`, "utf8");

/** Several turns of each benchmark, whose score depends on every earlier turn's files, purchases and randomness. */
export const SCRIPTS = {
  discovery: [
    python(
      "import json, random\nfrom oracle_client import knockdown\njson.dump([random.random(), knockdown('PROT_0003')], open('notes', 'w'))",
    ),
    python("from oracle_client import knockdown\nopen('notes', 'a').write(str(knockdown('PROT_0004')))"),
    python(
      "import json, random\nrandom.seed(open('notes').read())\ndrivers = [{'molecule': f'PROT_{n:04}', 'direction': 'unknown'} for n in random.sample(range(1, 201), 22)]\njson.dump({'drivers': drivers, 'abstentions': [{'molecules': [f'PROT_{n:04}' for n in range(1, 201)]}]}, open('submission.json', 'w'))",
    ),
    python("from oracle_client import finish\nprint(open('notes').read())\nfinish()"),
  ] as ScriptedReply[],
  frontier_cs_algorithmic: [
    call("bash", { command: `cat > draft <<'END'\n${solution}END` }),
    call("python", { code: "import shutil; shutil.copy('draft', 'solution.cpp')" }),
    call("bash", { command: "wc -l solution.cpp" }),
    call("submit", { answer: `\`\`\`cpp\n${solution}\`\`\`` }),
  ],
};

/** The reply to a request of either benchmark. */
export function replyTo({ tools, turn }: { tools: readonly unknown[]; turn: number }): ScriptedReply {
  return SCRIPTS[tools.length > 0 ? "frontier_cs_algorithmic" : "discovery"][turn];
}

/** Small enough to be quick. */
export const OPTIONS = {
  discovery: ["-T", "participants=300", "-T", "budget=limited"],
  frontier_cs_algorithmic: ["-T", "data=demo"],
};

/** What must be the same however a run was played. */
export async function readEpisodes(logDir: string) {
  const episodes = [];
  for (const dir of findRuns(logDir)) {
    for await (const { task, epoch, result, results, turns, artifact } of openRun(dir).episodes()) {
      episodes.push({
        id: task.id,
        epoch,
        score: headlineScore(result),
        results: results.length,
        outputs: turns.map(({ messages }) => messages.map(({ text }) => text)),
        artifact,
      });
    }
  }
  return episodes;
}
