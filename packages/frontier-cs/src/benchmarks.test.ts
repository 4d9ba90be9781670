import { readFileSync } from "node:fs";
import { headlineScore, Session } from "@trialyard/core";
import { checkBenchmark, type ScriptedReply, scriptedModel } from "@trialyard/core/testing";
import { expect, test } from "vitest";
import { host, sandboxes } from "../../../test-support/sandboxes.js";
import { demoDataDir, frontierCs, frontierCsAlgorithmic } from "./index.js";

const SOLUTION = readFileSync(`${demoDataDir}/algorithmic/solutions/golomb-ruler/baseline.cpp`, "utf8");
const fenced = (code: string, label = "cpp") => `\`\`\`${label}\n${code}\n\`\`\``;
const call = (name: string, given: object | string): ScriptedReply => ({
  toolCalls: [{ name, arguments: given as never }],
});

async function play(script: ScriptedReply[], options = {}, id = "golomb-ruler") {
  const benchmark = frontierCsAlgorithmic.create({ data: "demo", ...options });
  const events = [];
  const journal = { events, append: (event) => void events.push(event) };
  const result = await Session.play({
    benchmark,
    task: { id, tags: { track: "algorithmic" } },
    policy: scriptedModel(script).policy,
    sandboxes,
    journal,
  });
  const answers = events
    .filter(({ type }) => type === "step")
    .map(({ messages }) => messages.map(({ text }) => text).join());
  return {
    result,
    score: headlineScore(result),
    answers,
    prompt: JSON.stringify(events.find(({ type }) => type === "start")),
  };
}

test("keeps the contract of a benchmark", async () => {
  expect(await checkBenchmark({ benchmark: frontierCs.create({ data: "demo" }), sandboxes, tasks: 1, turns: 4 })).toBe(
    3,
  );
});

test("tools run in a sandbox without jury data, and the agent's mistakes come back as messages", async () => {
  const { answers, score, result } = await play([
    "Thinking.",
    call("bash", {
      command: "echo kept > note; printf '\\377'; ls -A; find / -name '*.ans' -not -path '/usr/*' 2>/dev/null",
    }),
    call("python", { code: "print(open('note').read() + 'x' * 10**8)" }),
    call("bash", '{"command": '),
    call("submit", {
      answer: `${fenced("int main( {")}\n${fenced(`${SOLUTION}// ${"long ".repeat(5000)}`)}\n${fenced("1 2", "")}`,
    }),
  ]);
  expect(answers[0]).toContain("submit");
  expect(answers[1]).toMatch(/^\uFFFDnote(\n\[exit code 1\])?$/);
  expect(answers[2]).toMatch(/^kept[\s\S]*too much output/);
  expect(answers[2].length).toBeLessThan(20_000);
  expect(answers[3]).toContain("must be a JSON object");
  expect(score).toBeGreaterThan(0.3);
  expect(JSON.stringify(result)).not.toContain("message");
});

test("a limit is scored on the last program, and three filtered replies end the episode", async () => {
  const whole = await play([SOLUTION], { agentic: false });
  const limited = await play([call("bash", { command: `cat > solution.cpp <<'END'\n${SOLUTION}\nEND` }), "Hm."], {
    message_limit: 6,
  });
  expect(limited.result).toMatchObject({ end: "message_limit" });
  expect(limited.score).toBe(whole.score);
  expect(whole.score).toBeGreaterThan(0);
  const filtered = await play([{ interrupted: "filtered" }], {}, "hidden-order");
  expect([filtered.answers.length, filtered.score]).toEqual([3, 0]);
  expect(filtered.prompt).toContain("Flush after every line");
});

test("shuffling follows the seed", async () => {
  async function ids(options: object) {
    const found = [];
    for await (const { id } of frontierCs.create({ data: "demo", ...options }).tasks(host)) found.push(id);
    return found.join();
  }
  const orders = await Promise.all([1, 2, 3, 4, 5, 1].map((seed) => ids({ shuffle: true, seed })));
  expect(new Set(orders).size).toBeGreaterThan(1);
  expect(orders[5]).toBe(orders[0]);
  await expect(ids({ track: "research" })).rejects.toThrow("no research problems");
});
