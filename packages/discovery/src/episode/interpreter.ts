import { InfrastructureError, type Json, type Sandbox, type SandboxProcess } from "@trialyard/core";
import { z } from "zod";

export const RUNNER_DIR = "/app/runner";
const MAX_OUTPUT_BYTES = 16 * 1024 ** 2;
const MAX_LINE_BYTES = 1024 ** 2;
const MAX_REQUESTS = 100_000;
// One thread, so that results repeat and forking is safe.
const ENV = { OPENBLAS_NUM_THREADS: "1", OMP_NUM_THREADS: "1", PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1" };

/** How a program ended. All but `ok` are the program's own doing. */
export const outcomeSchema = z.enum(["ok", "failed", "timeout", "memory", "flood", "killed"]);
export type Outcome = z.infer<typeof outcomeSchema>;

/** One program to run. */
export interface Job {
  code: string;
  seed: number;
  seconds: number;
  signal: AbortSignal;
  /** Answers a request to the lab. */
  serve(request: unknown): Json;
}

const message = z.union([
  z.object({ started: z.literal(true) }),
  z.object({ output: z.string() }),
  z.object({ lab: z.string() }),
  z.object({ status: z.number() }),
]);

/**
 * Runs programs as forks of one Python process in the sandbox. A program can kill that process or speak for it, so
 * limits are kept here, and a new one is started whenever the last is in doubt.
 */
export class Interpreter {
  private server: { process: SandboxProcess; lines: AsyncIterator<string> } | undefined;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly memoryBytes: number,
  ) {}

  async run(job: Job): Promise<{ outcome: Outcome; status?: number; output: Buffer }> {
    job.signal.throwIfAborted();
    const fresh = !this.server;
    this.server ??= await this.start();
    const { process, lines } = this.server;
    const chunks: Buffer[] = [];
    let [started, bytes, requests] = [false, 0, 0];
    let cutShort: Outcome | undefined;
    const cut = (why: Outcome): void => {
      cutShort ??= why;
      process.kill();
    };
    const abort = (): void => cut("killed");
    job.signal.addEventListener("abort", abort);
    // Importing the libraries comes first, and is not the program's time.
    let timer = setTimeout(abort, 600_000);
    try {
      process.stdin.write(`${JSON.stringify({ code: job.code, seed: job.seed })}\n`);
      for (let line = await lines.next(); !line.done; line = await lines.next()) {
        const said = message.safeParse(parseJson(line.value)).data;
        if (!said) cut("killed");
        else if ("output" in said) {
          const chunk = Buffer.from(said.output, "base64");
          bytes += chunk.length;
          if (bytes > MAX_OUTPUT_BYTES) cut("flood");
          else chunks.push(chunk);
        } else if (cutShort) continue;
        else if ("status" in said)
          return { outcome: said.status === 0 ? "ok" : "failed", status: said.status, output: Buffer.concat(chunks) };
        else if ("lab" in said) {
          if (++requests > MAX_REQUESTS) cut("flood");
          else process.stdin.write(`${JSON.stringify(job.serve(parseJson(said.lab)))}\n`);
        } else if (!started) {
          started = true;
          clearTimeout(timer);
          timer = setTimeout(() => cut("timeout"), job.seconds * 1000);
        }
      }
    } finally {
      clearTimeout(timer);
      job.signal.removeEventListener("abort", abort);
    }
    this.server = undefined;
    process.kill();
    const { exceeded, stderr } = await process.result;
    job.signal.throwIfAborted();
    if (started)
      return { outcome: cutShort ?? (exceeded === "memory" ? "memory" : "killed"), output: Buffer.concat(chunks) };
    // An earlier program may have left the old process broken.
    if (!fresh) return this.run(job);
    throw new InfrastructureError(
      "sandbox",
      `Python did not start: ${exceeded ?? new TextDecoder().decode(stderr).trim().split("\n").at(-1)}`,
    );
  }

  private async start(): Promise<NonNullable<Interpreter["server"]>> {
    const process = await this.sandbox.spawn({
      argv: ["python3", "-s", `${RUNNER_DIR}/turn_server.py`],
      env: ENV,
      limits: { memoryBytes: this.memoryBytes },
    });
    return { process, lines: linesOf(process.stdout) };
  }
}

/** An endless line is cut, so it cannot fill the host's memory. */
async function* linesOf(stream: AsyncIterable<Buffer>): AsyncIterator<string> {
  let rest = "";
  for await (const chunk of stream) {
    const lines = (rest + chunk.toString("latin1")).split("\n");
    rest = (lines.at(-1) ?? "").length > MAX_LINE_BYTES ? "" : (lines.pop() ?? "");
    yield* lines;
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
