import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// `*.check.ts` files are slow or need outside data, so `npm run check` runs them and `npm test` does not.
export default defineConfig(({ mode }) => ({
  test: {
    include: [`{packages,examples,test}/**/*.${mode === "check" ? "check" : "test"}.ts`],
    exclude: ["**/node_modules/**", "**/assets/**"],
    setupFiles: ["test-support/setup.ts"],
    maxWorkers: Math.min(availableParallelism(), 4),
    // Generous, since a first run builds Python environments and compile caches.
    testTimeout: mode === "check" ? 3_600_000 : 300_000,
    hookTimeout: 600_000,
  },
}));
