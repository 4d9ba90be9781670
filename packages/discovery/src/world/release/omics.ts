import { closeSync, constants, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { type Patch, WideParquet } from "../formats/wide-parquet.js";
import { type Column, standardise } from "../maths/columns.js";
import type { Assay } from "../model/assays.js";
import type { Cohort } from "../model/cohort.js";
import { metaboliteName, proteinName, subjectName, transcriptName } from "../names.js";
import { rowOrder } from "./row-order.js";

const COLUMN_NAMES = { proteomics: proteinName, transcriptomics: transcriptName, metabolomics: metaboliteName };

export type Layer = keyof typeof COLUMN_NAMES;

/** One thread's access to the table of a layer. */
export class OmicsTable {
  private readonly path: string;
  private readonly parquet: WideParquet;
  /** Set in a messy world: the person in each row, and the row of each person. */
  private readonly shuffle?: { people: Int32Array; rows: Int32Array };
  private readonly present: Column;

  constructor(
    cohort: Cohort,
    releaseDir: string,
    private readonly layer: Layer,
  ) {
    const people = rowOrder(cohort, layer);
    this.path = join(releaseDir, `${layer}.parquet`);
    this.parquet = new WideParquet("subject_id", Array.from(people, subjectName));
    this.present = cohort.column();
    if (!cohort.settings.messy) return;
    this.shuffle = { people, rows: new Int32Array(people.length) };
    for (const [row, person] of people.entries()) this.shuffle.rows[person] = row;
  }

  /** Writes a column, standardised over those who have a value. Gives its size for `finish`. */
  write(index: number, { values, missing }: Assay): number {
    const { shuffle, present } = this;
    const nullRows = shuffle ? Array.from(Int32Array.from(missing, (person) => shuffle.rows[person]).sort()) : missing;
    if (shuffle) gather(present, values, shuffle.people);
    else present.set(values);
    let count = nullRows[0] ?? values.length;
    for (let next = 0; next < nullRows.length; next++) {
      const end = nullRows[next + 1] ?? values.length;
      present.copyWithin(count, nullRows[next] + 1, end);
      count += end - nullRows[next] - 1;
    }
    return applyPatch(this.path, this.parquet.column(index, standardise(present.subarray(0, count)), nullRows));
  }

  finish(sizes: number[]): void {
    for (const patch of this.parquet.frame(
      sizes.map((size, index) => ({ name: COLUMN_NAMES[this.layer](index), size })),
    ))
      applyPatch(this.path, patch);
  }
}

function gather(into: Column, values: Column, order: Int32Array): void {
  for (let row = 0; row < into.length; row++) into[row] = values[order[row]];
}

/** Writes into a file that other threads write too. Gives the number of bytes. */
export function applyPatch(path: string, { position, pieces }: Patch): number {
  const file = openSync(path, constants.O_WRONLY | constants.O_CREAT);
  let written = 0;
  try {
    for (const piece of pieces) {
      // A disk that fills up gives a short write before it gives an error.
      for (let done = 0; done < piece.length; )
        done += writeSync(file, piece, done, piece.length - done, position + written + done);
      written += piece.length;
    }
  } finally {
    closeSync(file);
  }
  return written;
}
