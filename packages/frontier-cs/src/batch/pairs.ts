import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, extname, join, resolve, sep } from "node:path";
import { errorMessage, InputError } from "@trialyard/core";
import { parse } from "csv-parse/sync";
import { indexProblems } from "../track/catalog.js";
import { CPP, PYTHON } from "../track/languages.js";
import { decodeTable } from "./saved-text.js";

/** A solution to judge on a problem. */
export type Pair = {
  problem: string;
  /** As it was given. */
  solution: string;
  /** Where its file is looked for. */
  path: string;
  /** The score that it should get, from 0 to 1. */
  expected?: number;
};

const DELIMITERS = [",", ";", "\t"];
const EXTENSIONS = [...CPP.extensions, ...PYTHON.extensions];

/**
 * Reads the pairs of a CSV file with the columns `problem`, `solution` and optionally `expected`, or of a folder that
 * holds `PROBLEM/NAME.cpp` and `PROBLEM/NAME.py`.
 */
export async function readPairs(path: string, dataDir: string): Promise<Pair[]> {
  if (!existsSync(path)) throw new InputError(`${path} does not exist`);
  const pairs = (await stat(path)).isDirectory() ? await folderPairs(path, dataDir) : await csvPairs(path, dataDir);
  if (pairs.length === 0) throw new InputError(`${path} names no solutions`);
  return pairs;
}

async function csvPairs(path: string, dataDir: string): Promise<Pair[]> {
  const { header, rows } = readTable(decodeTable(await readFile(path)), path);
  return rows.map(({ record, info }) => {
    const cell = (column: string): string => record[header.indexOf(column)]?.trim() ?? "";
    const refuse = (what: string): InputError => new InputError(`${path}, line ${info.lines}: ${what}`);
    const [problem, solution] = [cell("problem"), cell("solution")];
    if (!problem || !solution) throw refuse(`the ${problem ? "solution" : "problem"} is empty`);
    const expected = cell("expected") === "" ? undefined : Number(cell("expected").replace(",", "."));
    if (expected !== undefined && !(expected >= 0 && expected <= 1)) {
      throw refuse(`expected is "${cell("expected")}"; give a score from 0 to 1, or leave it empty`);
    }
    if (record.slice(header.length).some((extra) => extra.trim() !== ""))
      throw refuse("it has more cells than the header");
    const beside = resolve(dirname(path), solution);
    const found = [beside, resolve(dataDir, solution)].find((candidate) => existsSync(candidate));
    return { problem, solution, path: found ?? beside, expected };
  });
}

type Row = { record: string[]; info: { lines: number } };

/** The delimiter is the one under which some row names both columns, and what stands above that row is a title. */
function readTable(text: string, path: string): { header: string[]; rows: Row[] } {
  let fault = "it needs a header with the columns problem and solution";
  for (const delimiter of DELIMITERS) {
    let rows: Row[];
    try {
      rows = parse(text, {
        delimiter,
        record_delimiter: ["\r\n", "\n", "\r"],
        info: true,
        trim: true,
        relax_column_count: true,
        skip_records_with_empty_values: true,
      }) as unknown as Row[];
    } catch (error) {
      if (delimiter === DELIMITERS[0]) fault = errorMessage(error);
      continue;
    }
    for (const [index, { record }] of rows.entries()) {
      const header = record.map((name) => name.trim().toLowerCase());
      if (header.includes("problem") && header.includes("solution")) return { header, rows: rows.slice(index + 1) };
    }
  }
  throw new InputError(`cannot read ${path}: ${fault}`);
}

async function folderPairs(folder: string, dataDir: string): Promise<Pair[]> {
  const ids = [...(await indexProblems(dataDir)).keys()].sort((a, b) => b.length - a.length);
  const isSource = (file: string): boolean =>
    EXTENSIONS.includes(extname(file)) && !file.split(sep).some((part) => part.startsWith("."));
  const files = (await readdir(folder, { recursive: true })).filter(isSource);
  return files.sort(new Intl.Collator("en", { numeric: true }).compare).map((solution) => {
    const path = resolve(join(folder, solution));
    // By the end of the path, so that the folder may also be one problem's, or lie above those of both tracks.
    const problem = ids.find((id) => dirname(path).endsWith(sep + id));
    return {
      problem: problem ?? (solution.includes(sep) ? dirname(solution) : basename(dirname(path))),
      solution,
      path,
    };
  });
}
