import type { Command, CommandResult, Sandbox, SandboxEnvironment, SandboxProvider } from "../../contracts/sandbox.js";

/** What a check works with. The suite frees all of it afterwards. */
export interface Bench {
  sandboxes: SandboxProvider;
  /** Has g++ and Python. */
  environment: SandboxEnvironment;
  /** A fresh sandbox of that environment. */
  sandbox: Sandbox;
  /** An empty host folder. */
  dir: string;
}

/** Checks by name. Each throws when the driver breaks the contract. */
export type Checks = Record<string, (bench: Bench) => Promise<void>>;

export const MIB = 1024 ** 2;

export function sh(script: string, rest: Partial<Command> = {}): Command {
  return { argv: ["sh", "-c", script], ...rest };
}

export function python(code: string, rest: Partial<Command> = {}): Command {
  return { argv: ["python3", "-c", code], ...rest };
}

export function text(bytes: Uint8Array | undefined): string | undefined {
  return bytes && new TextDecoder().decode(bytes);
}

/** The stdout of a command that must succeed. */
export async function output(running: Promise<CommandResult>): Promise<string> {
  const { exitCode, signal, exceeded, stdout, stderr } = await running;
  if (exitCode !== 0 || exceeded)
    throw new Error(`the command ended by ${exceeded ?? signal ?? exitCode}: ${text(stderr)}`);
  return text(stdout)?.trim() ?? "";
}
