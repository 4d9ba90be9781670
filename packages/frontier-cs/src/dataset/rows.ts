import { errorMessage } from "@trialyard/core";
import { z } from "zod";

const row = z.object({
  problem_id: z.coerce
    .string()
    .refine((id) => id.split("/").every((part) => /^\w[\w.-]*$/.test(part)), "is not a problem's folder"),
  category: z.string(),
  statement: z.string().nullish(),
});

/** A row of the Hugging Face dataset. */
export type Row = z.output<typeof row>;

/** Reads the JSON Lines of the `test` split. */
export function parseRows(bytes: Uint8Array): Row[] {
  const rows = new TextDecoder("utf-8", { fatal: true })
    .decode(bytes)
    .split("\n")
    .flatMap((line, index) => {
      try {
        return line.trim() ? row.parse(JSON.parse(line)) : [];
      } catch (error) {
        throw new Error(
          `line ${index + 1}: ${error instanceof z.ZodError ? z.prettifyError(error) : errorMessage(error)}`,
        );
      }
    });
  if (rows.length === 0) throw new Error("it has no rows");
  return rows;
}
