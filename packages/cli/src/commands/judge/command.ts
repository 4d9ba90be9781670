import { type Command, Option } from "commander";
import { sandboxFlag } from "../../flags/benchmark.js";
import { examples } from "../../flags/values.js";

export interface DataFlags {
  data?: string;
  json?: boolean;
}

export interface JudgeFlags extends DataFlags {
  batch?: string;
  out?: string;
  sandbox?: string;
}

export interface ListFlags extends DataFlags {
  track?: string;
}

const JSON_HELP = "print one JSON document";

function dataFlag(): Option {
  return new Option("--data <dir>", "a folder in the upstream Frontier-CS layout, or demo (default: download it)");
}

export function addJudgeCommands(program: Command): void {
  program
    .command("judge")
    .description("score solutions to Frontier-CS problems")
    .argument("[problem]", "upstream's id, such as 1 or cloudcast")
    .argument("[solution]", "its source file")
    .option(
      "--batch <pairs>",
      "a CSV with the columns problem, solution and optionally expected, or a solutions folder",
    )
    .option("--out <csv>", "where --batch writes its results")
    .addOption(dataFlag())
    .addOption(sandboxFlag())
    .option("--json", JSON_HELP)
    .addHelpText(
      "after",
      examples(
        "trialyard judge 1 solution.cpp --data Frontier-CS",
        "trialyard judge --batch pairs.csv --data Frontier-CS --out results.csv",
      ),
    )
    .action(async (problem: string | undefined, solution: string | undefined, flags: JudgeFlags) =>
      (await import("./run.js")).run(problem, solution, flags),
    );

  const problems = program
    .command("problems")
    .description("list and read Frontier-CS problems")
    .addHelpText("after", examples("trialyard problems list --data demo"));
  problems
    .command("list")
    .description("list the problems, with their limits and known faults")
    .addOption(dataFlag())
    .addOption(new Option("--track <name>", "only this track").choices(["all", "algorithmic", "research"]))
    .option("--json", JSON_HELP)
    .addHelpText("after", examples("trialyard problems list --data Frontier-CS --track algorithmic"))
    .action(async (flags: ListFlags) => (await import("./problems.js")).list(flags));
  problems
    .command("show")
    .description("print a problem's limits and statement")
    .argument("<problem>", "upstream's id, such as 1 or cloudcast")
    .addOption(dataFlag())
    .option("--json", JSON_HELP)
    .addHelpText("after", examples("trialyard problems show golomb-ruler --data demo"))
    .action(async (id: string, flags: DataFlags) => (await import("./problems.js")).show(id, flags));
}
