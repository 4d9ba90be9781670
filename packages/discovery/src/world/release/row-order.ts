import type { Cohort } from "../model/cohort.js";
import { range } from "../names.js";

/** The order of a table's rows: as they come, or in a messy world shuffled, differently for each table. */
export function rowOrder(cohort: Cohort, table: string, count = cohort.settings.people): Int32Array {
  return cohort.settings.messy ? cohort.random("rows", table).permutation(count) : Int32Array.from(range(count));
}
