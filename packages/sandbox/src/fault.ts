import { InfrastructureError } from "@trialyard/core";

/** A fault of the driver's own, which is never the command's result. */
export function sandboxFault(message: string, cause?: unknown): InfrastructureError {
  return new InfrastructureError("sandbox", message, { cause });
}

/** The end of a program's output, where the cause of its failure usually is. */
export function lastLines(output: string, count = 8): string {
  return output.trim().split("\n").slice(-count).join("\n").slice(-2000);
}
