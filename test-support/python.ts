import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { pythonWith } from "../scripts/python-env.mjs";

/** Outside tools that tests hold us against. */
export const PEERS = {
  readers: ["numpy==2.2.6", "pandas==2.3.3", "pyarrow==21.0.0", "duckdb==1.4.1"],
  inspect: ["inspect-ai==0.3.298", "openai"],
  harbor: ["pip", "pydantic"],
  openenv: ["openenv==0.10.0"],
};

/** Runs a host Python that has these packages, and gives what it printed. */
export async function runPython(requirements: string[], args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(await pythonWith(requirements), args, { maxBuffer: 1 << 28 });
  return stdout;
}
