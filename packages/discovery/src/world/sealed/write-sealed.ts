import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { sampleCorrelation } from "simple-statistics";
import type { Cohort } from "../model/cohort.js";
import type { Heart } from "../model/heart.js";
import type { Protein } from "../model/proteome.js";
import { proteinName, range, subjectName } from "../names.js";
import { rounded } from "../release/table.js";
import { hasAthletes } from "../traps/t6-athletes.js";
import type { Equations } from "./experiments.js";
import type { WorldTruth } from "./truth.js";
import { FORMAT_VERSION, GENERATOR_VERSION } from "./versions.js";

const DECOY_TRAPS = {
  confounding: "T1",
  reverse_causation: "T2",
  selection: "T3",
  pleiotropy: "T7",
  measurement_artifact: "T9",
} as const;

const nameOf = ({ index }: Protein): string => proteinName(index);

/** Writes what scoring and experiments need, so that neither depends on a later generator. */
export function writeSealed(cohort: Cohort, heart: Heart, dir: string): void {
  const trait = cohort.blueprint.heart;
  const equations: Equations = {
    ...cohort.causes(trait),
    drivers: trait.drivers.map(({ protein }) => nameOf(protein)),
    scale: heart.scale,
    liabilityWeight: trait.liability?.weight ?? 0,
  };
  const columns = [
    ...heart.severity,
    heart.logHazard,
    heart.cosmetic,
    ...trait.drivers.map(({ protein }) => cohort.abundance(protein)),
  ];
  writeFileSync(join(dir, "columns.f32"), Buffer.concat(columns.map(({ buffer }) => new Uint8Array(buffer))));
  writeFileSync(join(dir, "equations.json"), `${JSON.stringify(equations)}\n`);
  writeFileSync(join(dir, "truth.json"), `${JSON.stringify(describeTruth(cohort, heart))}\n`);
}

function describeTruth(cohort: Cohort, heart: Heart): WorldTruth {
  const { seed, size, tier, people, proteins, imaging, messy, archetype } = cohort.settings;
  const { drivers, pairs, decoys, liability } = cohort.blueprint.heart;
  const traps = new Set<WorldTruth["traps"][number]>([
    ...decoys.map(({ mechanism }) => DECOY_TRAPS[mechanism]),
    ...pairs.map(({ kind }) => kind),
  ]);
  if (cohort.population.sites.confounded) traps.add("T5");
  if (hasAthletes(cohort)) traps.add("T6");
  if (liability) traps.add("T8");
  const coin = cohort.random("sealed subjects");
  const subjects = range(people).filter((person) => heart.scanned[0][person] && coin.chance(people < 2000 ? 1 : 0.5));
  const severity = subjects.map((person) => rounded(heart.severity[0][person], 3));
  return {
    formatVersion: FORMAT_VERSION,
    generatorVersion: GENERATOR_VERSION,
    seed,
    size,
    tier,
    participants: people,
    proteins,
    imaging,
    messy,
    null: cohort.settings.null,
    archetype,
    traps: [...traps].sort(),
    drivers: drivers.map(({ protein, late, kind }) => ({
      molecule: nameOf(protein),
      direction: late > 0 ? "inhibit" : "activate",
      kind,
    })),
    pairs: pairs.map(({ kind, causal, twin }) => ({ kind, causal: nameOf(causal), twin: nameOf(twin) })),
    decoys: decoys.map(({ protein, mechanism }) => ({ molecule: nameOf(protein), mechanism })),
    liability: liability ? nameOf(liability.protein) : null,
    phenotype: {
      subjects: subjects.map(subjectName),
      severity,
      baselineR: rounded(
        sampleCorrelation(
          subjects.map((person) => heart.channels[0].level[person]),
          severity,
        ),
        6,
      ),
    },
  };
}
