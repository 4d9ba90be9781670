import { Interrupted } from "./interrupt.js";

/** Prints why a command failed, and gives its exit status. */
export async function reportFailure(error: unknown): Promise<number> {
  const { errorCode, errorMessage, InfrastructureError, InputError, SkipError } = await import("@trialyard/core");
  const interruption = [error, error instanceof Error && error.cause].find((cause) => cause instanceof Interrupted);
  if (interruption) {
    process.stderr.write(`trialyard: ${interruption.message}\n`);
    return interruption.exitCode;
  }
  const foreseen =
    error instanceof InputError ||
    error instanceof InfrastructureError ||
    error instanceof SkipError ||
    errorCode(error);
  // Anything else is a bug, and its report needs the stack.
  process.stderr.write(`trialyard: ${!foreseen && error instanceof Error ? error.stack : errorMessage(error)}\n`);
  return error instanceof InputError || errorCode(error) === "ENOTDIR" ? 2 : 1;
}
