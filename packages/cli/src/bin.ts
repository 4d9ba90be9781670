#!/usr/bin/env node
import { CommanderError } from "commander";
import { createProgram } from "./program.js";
import { reportFailure } from "./terminal/failure.js";

// A reader such as `head` may close the pipe early, which is no reason to abandon a run.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
  });
}

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else process.exitCode = await reportFailure(error);
}
