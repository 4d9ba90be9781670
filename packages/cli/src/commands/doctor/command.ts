import type { Command } from "commander";
import { examples } from "../../flags/values.js";

export function addDoctorCommands(program: Command): void {
  program
    .command("doctor")
    .description("say which sandboxes work here, what is missing and how to get it")
    .option("--json", "print one JSON document")
    .addHelpText("after", examples("trialyard doctor"))
    .action(async (flags: { json?: boolean }) => (await import("./run.js")).run(flags));
}
