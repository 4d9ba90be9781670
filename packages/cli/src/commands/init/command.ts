import type { Command } from "commander";
import { examples } from "../../flags/values.js";

export function addInitCommands(program: Command): void {
  program
    .command("init")
    .description("write a small working benchmark package, with its test")
    .argument("<name>", "the new folder, whose name the package takes")
    .addHelpText("after", examples("trialyard init my-benchmark"))
    .action(async (name: string) => (await import("./run.js")).run(name));
}
