import type { Command } from "commander";

export function addJudgeCommands(_program: Command): void {}
