import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { PEERS, runPython } from "../../../../../test-support/python.js";
import { tempDir } from "../../../../../test-support/temp-dir.js";
import { Random } from "../maths/random.js";
import { applyPatch } from "../release/omics.js";
import { encodeBgzf } from "./bgzf.js";
import { GenotypeDeflater } from "./genotype-deflater.js";
import { encodeNpz } from "./npz.js";
import { WideParquet } from "./wide-parquet.js";

/** Inflates member by member, by the sizes that BGZF states. */
function inflate(bytes: Uint8Array): string {
  let text = "";
  for (let rest = Buffer.from(bytes); rest.length > 0; rest = rest.subarray(rest.readUInt16LE(16) + 1)) {
    const member = gunzipSync(rest.subarray(0, rest.readUInt16LE(16) + 1));
    expect(member.length).toBeLessThanOrEqual(65_536);
    text += member;
  }
  return text;
}

test("genotype lines inflate to their text", () => {
  const deflater = new GenotypeDeflater();
  const people = fc.oneof(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 15_190, max: 15_210 }), fc.nat(70_000));
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.string(), people, fc.double({ min: 0, max: 1, noNaN: true })), { maxLength: 3 }),
      (lines) => {
        const texts = lines.map(([fields, count, frequency]) => {
          const random = new Random(fields, count);
          const dosages = Array.from(
            { length: count },
            () => Number(random.chance(frequency)) + Number(random.chance(frequency)),
          );
          const groups = new Uint8Array(Math.ceil(count / 4));
          for (const [person, dosage] of dosages.entries()) groups[person >> 2] |= dosage << (2 * (person & 3));
          deflater.addLine(fields, groups, count);
          return `${fields}${dosages.map((dosage) => ["\t0/0", "\t0/1", "\t1/1"][dosage]).join("")}\n`;
        });
        expect(inflate(deflater.take()) === texts.join("")).toBe(true);
      },
    ),
    { numRuns: 80 },
  );
});

test("any text survives BGZF", () => {
  fc.assert(
    fc.property(
      fc.string({ minLength: 1 }),
      fc.nat(20_000),
      (piece, times) => inflate(encodeBgzf(piece.repeat(times))) === piece.repeat(times),
    ),
    { numRuns: 40 },
  );
});

test("pyarrow and DuckDB read wide tables, and numpy reads arrays, value for value", async () => {
  const dir = tempDir();
  const cell = fc.option(fc.float({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0));
  const table = fc
    .integer({ min: 1, max: 600 })
    .chain((rows) =>
      fc.tuple(
        fc.array(fc.string({ unit: "grapheme" }), { minLength: rows, maxLength: rows }),
        fc.array(fc.array(cell, { minLength: rows, maxLength: rows }), { maxLength: 20, size: "max" }),
      ),
    );
  const tables = fc.sample(table, 25);
  for (const [number, [keys, columns]] of tables.entries()) {
    const [path, parquet] = [join(dir, `${number}.parquet`), new WideParquet("key", keys)];
    const sizes = columns.map((cells, index) => {
      const nullRows = cells.flatMap((value, row) => (value === null ? row : []));
      return {
        name: `c${index}`,
        size: applyPatch(
          path,
          parquet.column(index, Float32Array.from(cells.filter((value) => value !== null)), nullRows),
        ),
      };
    });
    for (const patch of parquet.frame(sizes)) applyPatch(path, patch);
  }
  const archives = fc.sample(fc.tuple(fc.uint8Array({ size: "large" }), fc.int16Array()), 25);
  for (const [number, [bytes, shorts]] of archives.entries()) {
    writeFileSync(
      join(dir, `${number}.npz`),
      Buffer.concat(
        encodeNpz([
          { name: "a", shape: [bytes.length], data: bytes },
          { name: "b", shape: [1, shorts.length], data: shorts },
        ]),
      ),
    );
  }
  const read = `import duckdb, json, numpy, pyarrow.parquet as pq, sys
paths = [f"{sys.argv[1]}/{n}" for n in range(25)]
print(json.dumps([[list(pq.read_table(p + ".parquet").to_pydict().values()) for p in paths],
  [list(zip(*duckdb.read_parquet(p + ".parquet").fetchall())) for p in paths],
  [[array.tolist() for array in numpy.load(p + ".npz").values()] for p in paths]]))`;
  const written = tables.map(([keys, columns]) => [keys, ...columns]);
  expect(JSON.parse(await runPython(PEERS.readers, ["-c", read, dir]))).toEqual([
    written,
    written,
    archives.map(([bytes, shorts]) => [[...bytes], [[...shorts]]]),
  ]);
});
