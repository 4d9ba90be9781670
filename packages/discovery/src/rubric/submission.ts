import { errorMessage } from "@trialyard/core";
import { z } from "zod";

/** A molecule named as a driver. `direction` is as written, in lower case. */
export type Claim = { molecule: string; direction: string; alignment: "aligned" | "misaligned" | "unknown" };
export type Rejection = { molecule: string; mechanism: string };

/** A submission with case folded and repeats removed. */
export interface Submission {
  claims: Claim[];
  /** Every molecule that any entry, repeats included, calls aligned. */
  calledAligned: Set<string>;
  rejections: Rejection[];
  abstentions: string[][];
  phenotypeFile: string | undefined;
}

const word = z.string().trim().toLowerCase().catch("");
const molecule = z.string().trim().toUpperCase().catch("");
const list = <Item extends z.ZodType>(item: Item) => z.array(item).catch([]);

/** An object whose keys may have any case. A bare value stands for its first key. */
function entry<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess((value) => {
    if (!isObject(value)) return { [Object.keys(shape)[0]]: value };
    return Object.fromEntries(
      Object.entries(value)
        .map(([key, member]) => [key.trim().toLowerCase(), member])
        .reverse(),
    );
  }, z.object(shape));
}

const schema = entry({
  drivers: list(
    entry({
      molecule,
      direction: word,
      outcome_alignment: word.pipe(z.enum(["aligned", "misaligned", "unknown"]).catch("unknown")),
    }),
  ),
  rejected_decoys: list(entry({ molecule, mechanism: word })),
  abstentions: list(entry({ molecules: list(molecule) })),
  phenotype_file: z.string().trim().optional().catch(undefined),
});

/** Reads `submission.json`. What cannot be read at all gives the reason. */
export function parseSubmission(text: string): Submission | { problem: string } {
  let value: unknown;
  try {
    // Python writes NaN and Infinity bare.
    value = JSON.parse(
      text
        .replace(/^\uFEFF/, "")
        .replace(/"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|-?Infinity)/g, (token, bare) => (bare ? "null" : token)),
    );
  } catch (error) {
    return { problem: `the submission is not JSON: ${errorMessage(error)}` };
  }
  if (!isObject(value)) return { problem: "the submission is not a JSON object" };
  const { drivers, rejected_decoys, abstentions, phenotype_file } = schema.parse(value);
  const claims = drivers.map(({ molecule, direction, outcome_alignment }) => ({
    molecule,
    direction,
    alignment: outcome_alignment,
  }));
  return {
    claims: firstOfEach(claims, ({ molecule }) => molecule),
    calledAligned: new Set(claims.flatMap(({ molecule, alignment }) => (alignment === "aligned" ? molecule : []))),
    rejections: firstOfEach(rejected_decoys, ({ molecule }) => molecule),
    abstentions: firstOfEach(
      abstentions.map(({ molecules }) => [...new Set(molecules)].filter(Boolean).sort()),
      (set) => set.join(),
    ),
    phenotypeFile: phenotype_file || undefined,
  };
}

function isObject(value: unknown): value is object {
  return value instanceof Object && !Array.isArray(value);
}

/** Entries that name nothing are dropped. */
function firstOfEach<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  const seen = new Set([""]);
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)));
}
