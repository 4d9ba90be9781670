import type { Command } from "commander";

export function addWorldCommands(_program: Command): void {}
