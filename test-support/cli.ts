import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

export const BIN = fileURLToPath(new URL("../packages/cli/dist/bin.js", import.meta.url));

type Options = { cwd?: string; env?: Record<string, string | undefined> };

/** Starts the built program. `done` settles with its status and output. */
export function startCli(args: string[], { cwd, env }: Options = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { ...process.env, ...env } });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  const done = new Promise<{ status: number | null; stdout: string; stderr: string }>((resolve) => {
    child.on("close", (status) => resolve({ status, ...output }));
  });
  return { child, output, done };
}

/** Runs the built program to its end. */
export function runCli(args: string[], options?: Options) {
  return startCli(args, options).done;
}

/** Starts `serve` or `view` on a free port. */
export async function startServing(args: string[]) {
  const { child, output, done } = startCli([...args, "--port", "0"]);
  const listening = new Promise<string>((resolve) =>
    child.stdout.on("data", () => resolve(/http:[^\s,]+/.exec(output.stdout)![0])),
  );
  const url = await Promise.race([listening, done.then(({ stderr }) => stderr)]);
  if (!url.startsWith("http:")) throw new Error(url);
  return { url, pid: child.pid!, stop: () => (child.kill("SIGTERM"), done) };
}
