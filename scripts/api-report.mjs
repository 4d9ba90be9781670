// Compares each entry's public API with its report in api/. With --write, it updates the reports.
import { readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";

for (const name of readdirSync("packages")) {
  const projectFolder = resolve("packages", name);
  const packageJsonFullPath = resolve(projectFolder, "package.json");
  for (const [entry, { types }] of Object.entries(
    JSON.parse(readFileSync(packageJsonFullPath, "utf8")).exports ?? {},
  )) {
    if (!types) continue;
    const reportFileName = name + entry.slice(1).replace("/", "-");
    const silent = { default: { logLevel: "none" } };
    const configObject = {
      projectFolder,
      mainEntryPointFilePath: resolve(projectFolder, types),
      newlineKind: "lf",
      compiler: {
        overrideTsconfig: {
          compilerOptions: { module: "NodeNext", target: "ES2023", strict: true, skipLibCheck: true, types: ["node"] },
          files: [types],
        },
      },
      apiReport: {
        enabled: true,
        reportFileName,
        reportFolder: resolve("api"),
        reportTempFolder: resolve(tmpdir(), `trialyard-api-${process.getuid()}`),
        includeForgottenExports: true,
      },
      messages: {
        extractorMessageReporting: silent,
        tsdocMessageReporting: silent,
        compilerMessageReporting: { default: { logLevel: "error" } },
      },
    };
    const config = ExtractorConfig.prepare({ configObject, packageJsonFullPath, configObjectFullPath: undefined });
    const messageCallback = (message) => {
      message.handled = message.logLevel !== "error";
    };
    if (Extractor.invoke(config, { localBuild: process.argv.includes("--write"), messageCallback }).succeeded) continue;
    console.error(`The API differs from api/${reportFileName}.api.md. If that is meant, run: npm run api -- --write`);
    process.exitCode = 1;
  }
}
