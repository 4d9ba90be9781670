import { errorCode, errorMessage, InfrastructureError } from "../contracts/errors.js";

/** The error that stops a run whose folder cannot be written. */
export function writeFault(path: string, error: unknown): InfrastructureError {
  const full = errorCode(error) === "ENOSPC" || errorCode(error) === "EDQUOT";
  const advice = full
    ? "the disk is full. What was recorded is safe: free some space, and go on with eval-set"
    : errorMessage(error);
  return new InfrastructureError("harness", `cannot write ${path}: ${advice}`, { cause: error });
}
