import { type Command, Option } from "commander";
import { sandboxFlag } from "../../flags/benchmark.js";
import { examples, wholeNumber } from "../../flags/values.js";

type Tier = "standard" | "hard";

export interface GenerateFlags {
  seed: number;
  out: string;
  size: "small" | "full";
  tier: Tier;
  participants?: number;
  imaging: boolean;
  threads?: number;
  json?: boolean;
}

export interface WorldScoreFlags {
  rubric: "published" | "hardened";
  ledger?: string;
  json?: boolean;
}

export interface AuditFlags {
  worlds: number;
  seed?: number;
  tier?: Tier;
  participants?: number;
  sandbox?: string;
  json?: boolean;
}

export function addWorldCommands(program: Command): void {
  const world = program
    .command("world")
    .description("generate, score, reveal and audit discovery's simulated biobanks")
    .addHelpText("after", examples("trialyard world generate --seed 1 --out world"));
  const subcommand = (name: string, description: string, example: string): Command =>
    world
      .command(name)
      .description(description)
      .option("--json", "print one JSON document")
      .addHelpText("after", examples(`trialyard world ${name} ${example}`));
  const participants = (): Option =>
    new Option("--participants <n>", "in place of the size's own number").argParser(wholeNumber(200, 500_000));

  subcommand(
    "generate",
    "simulate a biobank into DIR/release, with its truth in DIR/sealed",
    "--seed 1 --out world --tier hard",
  )
    .requiredOption("--seed <n>", "decides every byte", wholeNumber(0))
    .requiredOption("--out <dir>", "a new or empty folder")
    .addOption(
      new Option("--size <name>", "6,000 people and 200 proteins, or 54,000 and 2,941")
        .choices(["small", "full"])
        .default("small"),
    )
    .addOption(
      new Option("--tier <name>", "hard worlds hide three drivers from a screen")
        .choices(["standard", "hard"])
        .default("standard"),
    )
    .addOption(participants())
    .option("--no-imaging", "leave out the scans")
    .option("--threads <n>", "worker threads (default: one for each core, up to 8)", wholeNumber(1, 256))
    .action(async (flags: GenerateFlags) => (await import("./run.js")).generate(flags));

  subcommand("score", "score a submission, in points", "world results/submission.json --rubric hardened")
    .argument("<dir>", "the world")
    .argument("<submission>", "a submission.json, with its phenotype file beside it")
    .addOption(new Option("--rubric <name>", "which rubric").choices(["published", "hardened"]).default("published"))
    .option("--ledger <file>", 'the experiments bought, as JSON: [{"kind": "knockdown", "protein": "PROT_0001"}]')
    .action(async (dir: string, path: string, flags: WorldScoreFlags) =>
      (await import("./run.js")).score(dir, path, flags),
    );

  subcommand("reveal", "print a world's sealed truth", "world --json")
    .argument("<dir>", "the world")
    .action(async (dir: string, flags: { json?: boolean }) => (await import("./run.js")).reveal(dir, flags));

  subcommand(
    "audit",
    "score baselines, shortcuts and an expert on fresh worlds, under both rubrics",
    "--worlds 40 --tier standard",
  )
    .option("--worlds <n>", "worlds of each tier", wholeNumber(1), 20)
    .option("--seed <n>", "of the worlds (default: a new one)", wholeNumber(0))
    .addOption(new Option("--tier <name>", "only this tier (default: both)").choices(["standard", "hard"]))
    .addOption(participants())
    .addOption(sandboxFlag())
    .action(async (flags: AuditFlags) => (await import("./audit.js")).audit(flags));
}
