import { parse } from "csv-parse/sync";

const SUBJECT = /^SUBJ_\d+$/i;
const NUMBER = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i;
const INDEX_NAME = /^(|index|unnamed: \d+)$/i;
const VALUE_NAME = /^(value|phenotype)$/i;

/** Reads a table of subject and value as people save it. Where it could mean two things, it gives the reason instead. */
export function parsePhenotype(text: string): Map<string, number> | { problem: string } {
  for (const delimiter of [";", "\t", ",", " ", "|"]) {
    const rows = readRows(text.replaceAll("\u2212", "-"), delimiter);
    const first = rows.findIndex((row) => row.length > 1 && row.some((cell) => SUBJECT.test(cell)));
    if (first < 0) continue;
    const idColumn = rows[first].findIndex((cell) => SUBJECT.test(cell));
    const body = rows.slice(first).filter((row) => SUBJECT.test(row[idColumn] ?? ""));
    const column = chooseValueColumn(body, idColumn, rows[first - 1] ?? []);
    if (typeof column !== "number") return column;
    const values = new Map<string, number>();
    for (const row of body) {
      const [subject, value] = [row[idColumn].toUpperCase(), toNumber(row[column])];
      // Leaving such a row out would score the rest as if it were the whole.
      if (Number.isNaN(value) && /\d/.test(row[column] ?? "") && !row[column].startsWith("#"))
        return { problem: `the phenotype of ${subject} is not a plain number: ${row[column].slice(0, 30)}` };
      if (Number.isFinite(value) && !values.has(subject)) values.set(subject, value);
    }
    return values;
  }
  return { problem: "the phenotype file has no rows of a subject id, such as SUBJ_00001, and a value" };
}

function readRows(text: string, delimiter: string): string[][] {
  try {
    const options = {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      bom: true,
      relax_column_count: true,
      relax_quotes: true,
      skip_records_with_empty_values: true,
    };
    const rows = (parse(text, options) as string[][]).map((row) =>
      row.map((cell) => cell.trim().replace(/^"(.*)"$/, "$1")),
    );
    return delimiter === " " ? rows.map((row) => row.filter(Boolean)) : rows;
  } catch {
    return [];
  }
}

function chooseValueColumn(body: string[][], idColumn: number, header: string[]): number | { problem: string } {
  const width = body.reduce((most, row) => Math.max(most, row.length), 0);
  const numeric = Array.from({ length: Math.min(width, 1000) }, (_, column) => column).filter((column) =>
    body.some((row) => Number.isFinite(toNumber(row[column]))),
  );
  if (numeric.length === 1) return numeric[0];
  if (numeric.length === 0) return { problem: "the phenotype file has no column of numbers" };
  const isIndex = (column: number): boolean =>
    body.every((row) => /^\d+$/.test(row[column])) &&
    (column < idColumn || (column < header.length && INDEX_NAME.test(header[column])));
  const candidates = numeric.filter((column) => !isIndex(column));
  // A header shorter than its rows may mean decimal commas between commas, and then names nothing reliably.
  const named = header.length === width ? candidates.filter((column) => VALUE_NAME.test(header[column])) : [];
  for (const choice of [candidates, named]) if (choice.length === 1) return choice[0];
  return {
    problem: `the phenotype file is ambiguous: ${numeric.length} columns hold numbers. Keep one, or name it "value"`,
  };
}

function toNumber(cell = ""): number {
  return NUMBER.test(cell) ? Number(cell.replace(",", ".")) : Number.NaN;
}
