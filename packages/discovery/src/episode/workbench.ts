import { type Context, InputError, type Json, type Sandbox, type SandboxNeeds } from "@trialyard/core";
import { z } from "zod";
import { packagePath, readAsset } from "../assets.js";
import type { Lab } from "../lab/lab.js";
import { collectResults, RESULTS_DIR, type Results } from "../rubric/results-folder.js";
import { Interpreter, type Job, RUNNER_DIR } from "./interpreter.js";

/** The pinned Python environment. */
export function pythonNeeds(): SandboxNeeds {
  return { python: { requirements: readAsset("requirements.txt").split("\n").filter(Boolean) } };
}

const labRequest = z.object({
  call: z.enum(["experiment", "balance", "finish"]),
  kind: z.unknown().optional(),
  protein: z.unknown().optional(),
});

/** The agent's sandbox, with a release mounted. It opens for the first program. */
export class Workbench {
  private open: { sandbox: Sandbox; interpreter: Interpreter } | undefined;

  constructor(
    private readonly releaseDir: string,
    private readonly memoryBytes: number,
    private readonly context: Pick<Context, "sandboxes" | "signal" | "progress">,
  ) {}

  /** Runs a program against a lab. `finished` says whether it called `finish()`. */
  async run(
    job: Omit<Job, "serve">,
    lab: Lab,
  ): Promise<Awaited<ReturnType<Interpreter["run"]>> & { finished: boolean }> {
    if (!this.open) {
      const environment = await this.context.sandboxes.prepare(pythonNeeds(), this.context);
      const mounts = [
        { source: this.releaseDir, target: "/app/data" },
        { source: packagePath("assets/runner"), target: RUNNER_DIR },
      ];
      const sandbox = await environment.open({ mounts, writable: [RESULTS_DIR] });
      this.open = { sandbox, interpreter: new Interpreter(sandbox, this.memoryBytes) };
    }
    let finished = false;
    const serve = (given: unknown): Json => {
      const request = labRequest.safeParse(given).data;
      if (!request) return { error: "not a request to the lab" };
      finished ||= request.call === "finish";
      try {
        return { value: request.call === "experiment" ? lab.buy(request.kind, request.protein) : lab.balance };
      } catch (error) {
        if (error instanceof InputError) return { error: error.message };
        throw error;
      }
    };
    return { ...(await this.open.interpreter.run({ ...job, serve })), finished };
  }

  results(): Promise<Results> {
    const read = async (path: string, maxBytes: number): Promise<Uint8Array | undefined> =>
      this.open?.sandbox.readFile(path, { maxBytes });
    return collectResults((maxBytes) => read("submission.json", maxBytes), read);
  }

  async close(): Promise<void> {
    await this.open?.sandbox.close();
  }
}
