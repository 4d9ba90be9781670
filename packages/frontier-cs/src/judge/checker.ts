import { join } from "node:path";
import type { Command, Sandbox, SandboxSpec } from "@trialyard/core";
import type { TestCase } from "../algorithmic/config.js";
import { CHECKER } from "./builds.js";
import { type Jury, MIB, problemFault } from "./jury.js";
import { patiently } from "./patience.js";
import { type Ruling, readRuling } from "./ruling.js";

const INPUT = "jury.in";
const OUTPUT = "program.out";
const ANSWER = "jury.ans";

/** Outputs that fail in different ways, if a checker reads them at all. */
const PROBES = ["", "?\n", "1\n".repeat(64)];
const JURY_WORDS = /\bjury\b|answer file|\.ans\b|internal error/i;

/** A ruling that stands. */
export type Scored = Extract<Ruling, { kind: "scored" }>;

/** The sandbox of a checker or an interactor. */
export function checkerSpec(checkerDir: string): SandboxSpec {
  return { mounts: [{ source: checkerDir, target: "/jury" }] };
}

/** The host path of a test file. */
export function testFile({ problem }: Jury, name: string): string {
  return join(problem.dir, "testdata", name);
}

/** Puts a case's files in the checker's sandbox, and gives the command that judges it, under the official limits. */
export async function setUpChecker(
  jury: Jury,
  sandbox: Sandbox,
  testCase: TestCase,
  stretch: number,
): Promise<Omit<Command, "stdin">> {
  await sandbox.copyIn(testFile(jury, testCase.input), INPUT);
  await sandbox.copyIn(testFile(jury, testCase.answer), ANSWER);
  const { interactive } = jury.problem;
  const cpuMs = interactive ? 4 * testCase.timeMs : 10_000;
  // Officially a checker has 256 MiB. More costs nothing, and a checker that runs out gives no score at all.
  const memoryBytes = interactive ? 4 * testCase.memoryBytes : 2048 * MIB;
  const argv = [`/jury/${CHECKER}`, INPUT, OUTPUT, ANSWER];
  return {
    // Whether an interactor's last write comes before the program's exit is a race, which must not decide the score.
    argv: interactive ? ["sh", "-c", 'trap "" PIPE; exec "$@"', "sh", ...argv] : argv,
    limits: { cpuMs, wallMs: 2 * cpuMs * stretch, memoryBytes, stackBytes: memoryBytes },
    signal: jury.signal,
  };
}

/** Has a finished output ruled on. An interactor reads it as all that the program says. */
export async function check(jury: Jury, testCase: TestCase, output: string | Uint8Array): Promise<Ruling> {
  const { interactive } = jury.problem;
  const { run } = await patiently(jury, 1, (stretch) =>
    jury.checkerSandboxes.lend(
      async (sandbox) => {
        const command = await setUpChecker(jury, sandbox, testCase, stretch);
        if (!interactive) await sandbox.writeFile(OUTPUT, output);
        const run = await sandbox.run({ ...command, stdin: interactive ? output : undefined });
        return { run, runs: [run] };
      },
      // A checker's three files are replaced for each case. An interactor writes one of them itself.
      ({ run }) => !interactive && run.exitCode !== null,
    ),
  );
  return readRuling(interactive ? { ...run, stdout: new Uint8Array() } : run);
}

/**
 * Gives the score of a ruling, and throws where the fault is the problem's. A "failure" is the program's when other
 * outputs end otherwise: were it an error, any program could escape its 0 by printing nonsense.
 */
export async function uphold(jury: Jury, testCase: TestCase, ruling: Ruling, output?: Uint8Array): Promise<Scored> {
  if (ruling.kind === "scored") return ruling;
  const { problem } = jury;
  const role = `the ${problem.interactive ? "interactor" : "checker"} ${problem.checker}`;
  const { message } = ruling;
  if (ruling.kind === "crashed") throw problemFault(problem, `${role} ${ruling.how} on ${testCase.input}`, message);
  if (!blamesJury(message, output)) {
    for (const probe of PROBES) {
      const other = await check(jury, testCase, probe);
      if (other.kind === "failed" && other.message === message) continue;
      return { kind: "scored", verdict: "wrong_answer", ratio: 0, ratioUnbounded: 0, message };
    }
  }
  throw problemFault(problem, `${role} reported a failure of its own (exit code 3) on ${testCase.input}`, message);
}

/** Testlib names the jury's file when it cannot read it. Words that the program supplied do not count. */
function blamesJury(message: string, output: Uint8Array = new Uint8Array()): boolean {
  const word = JURY_WORDS.exec(message)?.[0];
  return word !== undefined && !Buffer.from(output.buffer, output.byteOffset, output.length).includes(word);
}
