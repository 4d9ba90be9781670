import type { Cohort } from "../model/cohort.js";
import type { Heart } from "../model/heart.js";
import { range, subjectName } from "../names.js";
import { rowOrder } from "./row-order.js";
import { writeTable } from "./table.js";

const INDEX_DATE = Date.UTC(2020, 0, 1);
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** The cardiac codes follow the heart's own lists. The rest are unrelated to it, and given with their prevalence. */
const TABLES = [
  {
    name: "ehr_diagnoses",
    field: "icd10",
    of: "diagnoses",
    cardiac: ["I10", "I25.1", "I48.9", "I50.9", "I42.9"],
    others: { "J45.9": 0.11, "K21.9": 0.14, "M17.9": 0.09, "H25.9": 0.07, "F32.9": 0.08, "E03.9": 0.05 },
  },
  {
    name: "ehr_medications",
    field: "atc",
    of: "drugs",
    cardiac: ["C09AA05", "C10AA05", "B01AF02"],
    others: { A02BC01: 0.13, N02BE01: 0.2, R03AC02: 0.08 },
  },
] as const;

/** Writes the two tables of dated records. Messy worlds repeat some, and mix three forms of date. */
export function writeRecords(cohort: Cohort, heart: Heart, releaseDir: string): void {
  const { people, messy } = cohort.settings;
  const dates = range(3650).map((daysBefore) => dateForms(new Date(INDEX_DATE - (daysBefore + 1) * 86_400_000)));
  for (const { name, field, of, cardiac, others } of TABLES) {
    const random = cohort.random(name);
    const records: { person: number; code: string; date: string }[] = [];
    function record(person: number, code: string): void {
      const forms = random.pick(dates);
      for (let copies = messy && random.chance(0.06) ? 2 : 1; copies > 0; copies--)
        records.push({ person, code, date: messy && random.chance(0.4) ? random.pick(forms) : forms[0] });
    }
    const prevalences = Object.entries(others);
    for (let person = 0; person < people; person++) {
      for (const [index, code] of cardiac.entries()) if (heart[of][index][person]) record(person, code);
      for (const [code, prevalence] of prevalences) if (random.chance(prevalence)) record(person, code);
    }
    writeTable(
      releaseDir,
      name,
      Array.from(rowOrder(cohort, name, records.length), (index) => records[index]),
      {
        subject_id: ["STRING", ({ person }) => subjectName(person)],
        [field]: ["STRING", ({ code }) => code],
        date: ["STRING", ({ date }) => date],
      },
    );
  }
}

function dateForms(date: Date): string[] {
  const [year, month, day] = date.toISOString().slice(0, 10).split("-");
  return [`${year}-${month}-${day}`, `${day}/${month}/${year}`, `${day}-${MONTHS[Number(month) - 1]}-${year}`];
}
