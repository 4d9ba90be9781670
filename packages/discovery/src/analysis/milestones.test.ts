import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { detectMilestones, readTrajectory } from "./milestones.js";

const LABELS = ["inspected", "image_phenotype", "adjusted", "screen", "genotypes", "instrumental", "outcome"] as const;

function measure(file: string) {
  const programs = readFileSync(new URL(`../../test/fixtures/programs/${file}`, import.meta.url), "utf8")
    .split(/^### /m)
    .slice(1)
    .map((entry) => {
      const [, name, labels, code] = /^(.*?):(.*)\n([\s\S]*)$/.exec(entry)!;
      return { name, labels: labels.split(" "), found: detectMilestones(code) };
    });
  return LABELS.map((label) => {
    const [found, labelled] = [
      programs.filter((one) => one.found.has(label)),
      programs.filter((one) => one.labels.includes(label)),
    ];
    const hits = found.filter((one) => labelled.includes(one)).length;
    const wrong = programs.filter((one) => found.includes(one) !== labelled.includes(one)).map(({ name }) => name);
    return {
      label,
      labelled: labelled.length,
      precision: hits / found.length,
      recall: hits / labelled.length,
      wrong: wrong.join(" "),
    };
  });
}

test.each(["tuning.txt", "held-out.txt"])("precision and recall on the model-labelled programs of %s", (file) => {
  const rows = measure(file);
  if (process.env.SHOW_FIGURES) console.table(rows);
  expect(rows.filter(({ precision, recall }) => !(precision >= 0.9 && recall >= 0.9))).toEqual([]);
});

test("failed programs reach nothing, repeats are noticed, and files carry their meaning to later turns", () => {
  const turn = (code: string, outcome = "ok") => ({
    reply: { role: "assistant" as const, text: `\`\`\`python\n${code}\n\`\`\`` },
    messages: [],
    events: [{ outcome, bought: [] }],
    durationMs: 0,
  });
  const save = "np.save('a.npy', [np.load(f)['t1map'].mean() for f in glob('/app/data/imaging/*')])";
  const screen = "pd.read_parquet('/app/data/proteomics.parquet').corrwith(np.load('a.npy'))";
  expect(readTrajectory([turn(save, "failed"), turn(`# again\n${save}`), turn(screen)])).toMatchObject({
    reached: { image_phenotype: 2, screen: 3 },
    failed: [1],
    repeated: [2],
  });
});

test("any text can be analysed", () => {
  const piece = fc.constantFrom(
    "def f(x):",
    "f(",
    ")",
    "\n",
    "  ",
    "for a in ",
    "x",
    "=",
    "[",
    "]",
    "'a~b'",
    " with ",
    " as ",
    "lambda:",
    ".",
    "@",
    "print(",
    ",",
  );
  fc.assert(fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => detectMilestones(pieces.join("")).size === 0));
  expect(detectMilestones(`x = ${"(".repeat(20_000)}1${")".repeat(20_000)}`).size).toBe(0);
});
