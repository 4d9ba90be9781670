import { errorCode, errorMessage, InfrastructureError, InputError } from "../contracts/errors.js";

/** The error that stops a run whose folder cannot be written. */
export function writeFault(path: string, error: unknown): Error {
  if (errorCode(error) === "ENOTDIR")
    return new InputError(`cannot write ${path}: a file stands where a folder belongs`);
  const full = errorCode(error) === "ENOSPC" || errorCode(error) === "EDQUOT";
  const advice = full
    ? "the disk is full. What was recorded is safe: free some space, and go on with eval-set"
    : errorMessage(error);
  return new InfrastructureError("harness", `cannot write ${path}: ${advice}`, { cause: error });
}
