import { defaultCacheDir } from "@trialyard/core";
import { diagnoseSandboxes } from "@trialyard/sandbox";
import { printJson, printTable } from "../../terminal/print.js";

export async function run({ json }: { json?: boolean }): Promise<void> {
  const findings = await diagnoseSandboxes();
  const auto = findings.find(({ subject, ok }) => subject === "sandbox" && ok)?.driver ?? null;
  const ready = auto !== null && findings.every(({ driver, ok }) => ok || driver !== auto);
  if (!ready) process.exitCode = 1;
  if (json) return printJson({ ready, auto, cacheDir: defaultCacheDir(), findings });
  printTable(
    ["driver", "needs", "state", "detail"],
    findings.map(({ driver, subject, ok, detail }) => [driver, subject, ok ? "ok" : "missing", detail]),
  );
  console.log(
    `\n${auto ? `--sandbox auto uses ${auto}` : "No sandbox works, and one is enough"}. The cache is ${defaultCacheDir()}.`,
  );
}
