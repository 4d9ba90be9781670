import { parse } from "yaml";
import { z } from "zod";

/** What a problem's `config.yaml` tells the judge. */
export type Config = {
  interactive: boolean;
  /** The source file of the checker or, in an interactive problem, of the interactor. */
  checker: string;
  cases: TestCase[];
};

/** A test case. Its files lie in `testdata`. */
export type TestCase = { input: string; answer: string; timeMs: number; memoryBytes: number };

const MIB = 1024 ** 2;
const MAX_CASES = 100_000;

// The official judge reads a bare number as nanoseconds, which no author means, so the unit is required.
const time = z.coerce.string().transform((text, context) => {
  const [, amount, unit] = /^(\d*\.?\d+)\s*(ms|s|sec|seconds?)$/.exec(text.trim().toLowerCase()) ?? [];
  const milliseconds = Math.round(Number(amount) * (unit === "ms" ? 1 : 1000));
  if (!(milliseconds > 0)) context.addIssue(`"${text}" is not a time such as 2s or 500ms`);
  return milliseconds;
});

const memory = z.coerce.string().transform((text, context) => {
  const [, amount, unit = "b"] = /^(\d*\.?\d+)\s*(?:([kmg])(?:i?b)?)?$/.exec(text.trim().toLowerCase()) ?? [];
  const bytes = Math.round(Number(amount) * 1024 ** "bkmg".indexOf(unit));
  if (!(bytes >= MIB)) context.addIssue(`"${text}" is not a size such as 256m or 1g`);
  return bytes;
});

const namePart = z.coerce.string().refine((name) => !name.split("/").includes(".."), "must stay inside the problem");

const limits = z.object({
  time: time.nullish(),
  time_limit: time.nullish(),
  memory: memory.nullish(),
  memory_limit: memory.nullish(),
});

const fileName = z
  .union([z.string(), z.number()])
  .transform(String)
  .pipe(namePart as z.ZodType<string, string>);

const subtask = limits
  .extend({
    n_cases: z.int().min(1).max(MAX_CASES).nullish(),
    cases: z.array(limits.extend({ input: fileName, output: fileName })).nullish(),
  })
  .refine(({ n_cases, cases }) => n_cases || cases?.length, "needs n_cases or a list of cases");

const schema = limits.extend({
  type: z.enum(["default", "interactive"]).nullish(),
  checker: fileName.nullish(),
  interactor: fileName.nullish(),
  input_prefix: namePart.nullish(),
  input_suffix: namePart.nullish(),
  output_prefix: namePart.nullish(),
  output_suffix: namePart.nullish(),
  subtasks: z.array(subtask).min(1),
});

/** Reads a `config.yaml` with the official fallbacks. Where the official judge would guess a limit, this throws. */
export function parseConfig(text: string): Config {
  const parsed = schema.safeParse(parse(text, { logLevel: "error" }));
  if (!parsed.success) {
    const faults = parsed.error.issues.map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": "));
    throw new Error(faults.join("; "));
  }
  const config = parsed.data;
  // Only `type` decides: some real configs name an interactor and have a checker, or the reverse.
  const interactive = config.type === "interactive";
  const cases: TestCase[] = [];
  let number = 0;
  for (const group of config.subtasks) {
    if (!group.n_cases) {
      for (const listed of group.cases ?? []) {
        cases.push({ input: listed.input, answer: listed.output, ...firstLimits(listed, group, config) });
      }
      continue;
    }
    for (let left = group.n_cases; left > 0; left--) {
      number++;
      cases.push({
        input: `${config.input_prefix ?? ""}${number}${config.input_suffix ?? ".in"}`,
        answer: `${config.output_prefix ?? ""}${number}${config.output_suffix ?? ".ans"}`,
        ...firstLimits(group, config),
      });
    }
  }
  const checker = interactive ? (config.interactor ?? "interactor.cc") : (config.checker ?? "chk.cc");
  return { interactive, checker, cases };
}

/** Each limit from the first level that sets it. */
function firstLimits(...levels: z.output<typeof limits>[]): { timeMs: number; memoryBytes: number } {
  return {
    timeMs: levels.map((level) => level.time_limit ?? level.time).find(Boolean) ?? 1000,
    memoryBytes: levels.map((level) => level.memory_limit ?? level.memory).find(Boolean) ?? 256 * MIB,
  };
}
