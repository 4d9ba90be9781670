/** Prints the one JSON document of `--json`. */
export function printJson(document: unknown): void {
  process.stdout.write(`${JSON.stringify(document, null, 2)}\n`);
}

/** Prints aligned columns under a header. Columns of numbers align right. */
export function printTable(header: string[], rows: (string | number)[][]): void {
  const lines = [header, ...rows.map((row) => row.map(String))];
  const columns = header.map((_, column) => ({
    width: lines.reduce((widest, line) => Math.max(widest, line[column]?.length ?? 0), 0),
    numeric: lines.slice(1).every((line) => /^[-$\d.]*$/.test(line[column] ?? "")),
  }));
  for (const line of lines) {
    const cells = columns.map(({ width, numeric }, column) =>
      (line[column] ?? "")[numeric ? "padStart" : "padEnd"](width),
    );
    process.stdout.write(`${cells.join("  ").trimEnd()}\n`);
  }
}

/** A number for a table, or a dash where it is undefined. */
export function formatNumber(value: number | null | undefined, digits = 3): string {
  return value === null || value === undefined ? "-" : value.toFixed(digits);
}
