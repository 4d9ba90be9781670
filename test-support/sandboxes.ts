import { defaultCacheDir } from "@trialyard/core";
import { createSandboxProvider } from "@trialyard/sandbox";
import { afterAll } from "vitest";

/** A real provider, closed after the test file. */
export const sandboxes = createSandboxProvider();
afterAll(() => sandboxes.close());

/** What benchmarks and judges ask of their host. */
export const host = { sandboxes, cacheDir: defaultCacheDir(), signal: new AbortController().signal, progress() {} };
