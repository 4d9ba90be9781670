import { spawn } from "node:child_process";
import { once } from "node:events";
import { errorMessage } from "@trialyard/core";
import { lastLines, sandboxFault } from "./fault.js";

/** Runs a trusted program on the host, for a build. A failure says `cannot ${purpose}` and quotes its last lines. */
export async function runOnHost(
  [program, ...args]: string[],
  { purpose, cwd, signal }: { purpose: string; cwd?: string; signal?: AbortSignal },
): Promise<string> {
  const child = spawn(program, args, { cwd, signal, killSignal: "SIGKILL", stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-65_536);
    });
  }
  const [status] = await once(child, "close").catch((error: unknown) => [errorMessage(error)]);
  signal?.throwIfAborted();
  if (status !== 0) throw sandboxFault(`cannot ${purpose}: ${lastLines(output) || status}`);
  return output;
}
