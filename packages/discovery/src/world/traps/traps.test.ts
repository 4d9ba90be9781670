import { mean } from "simple-statistics";
import { beforeAll, expect, test } from "vitest";
import { studyWorld } from "../../../test/study-world.js";
import { Random } from "../maths/random.js";
import { drawBlueprint } from "../model/blueprint.js";
import { drawPopulation } from "../model/population.js";
import { settle } from "../model/settings.js";

/** The first seed whose heart has every trap, by the equations alone. */
function seedWithAllTraps(tier: "standard" | "hard") {
  for (let seed = 0; ; seed++) {
    const settings = settle({ seed, tier, messy: true, null: false });
    const { decoys, pairs, liability } = drawBlueprint(settings).heart;
    const strong = decoys.filter(({ protein }) => !protein.weak);
    if (new Set(strong.map(({ mechanism }) => mechanism)).size < 5 || pairs.length < 2 || !liability) continue;
    if (drawPopulation(settings).sites.confounded && new Random(seed, "athletes").chance(0.7)) return seed;
  }
}

let study: Awaited<ReturnType<typeof studyWorld>>;
let hard: typeof study;
beforeAll(async () => {
  [study, hard] = await Promise.all(
    (["standard", "hard"] as const).map((tier) =>
      studyWorld({ seed: seedWithAllTraps(tier), tier, messy: true, null: false }),
    ),
  );
});

const { abs, sign } = Math;
const decoy = (mechanism: string) =>
  study.world.truth.decoys.find(
    (one) =>
      one.mechanism === mechanism &&
      (abs(study.proteins[one.molecule].r_cis) > 0.2 || mechanism === "measurement_artifact"),
  )!.molecule;
const pair = (kind: string) => study.world.truth.pairs.find((one) => one.kind === kind)!;

/** The mean z of each readout over 20 experiments. */
function experiment(protein: string, { world } = study) {
  const z = (read) =>
    mean(
      Array.from({ length: 20 }, (_, seed) => read(seed)).map(({ effect, standardError }) => effect / standardError),
    );
  const knockdown = (readout) => z((seed) => world.knockdown(protein, seed)[readout]);
  return {
    now: knockdown("imagingNow"),
    later: knockdown("imagingFiveYears"),
    survival: knockdown("survival"),
    cells: z((seed) => world.perturbCells(protein, seed)),
  };
}

function expectInert(protein: string) {
  for (const z of Object.values(experiment(protein))) expect(abs(z)).toBeLessThan(0.8);
  expect(study.world.knockdown(protein, 0).survival.effect).not.toBe(0);
}

test("an ordinary driver is associated, and both experiments show its direction", () => {
  for (const { molecule, direction } of study.world.truth.drivers.filter(({ kind }) => kind === "ordinary")) {
    const harm = direction === "inhibit" ? 1 : -1;
    const { now, survival, cells } = experiment(molecule);
    expect(harm * study.proteins[molecule].z_image).toBeGreaterThan(3);
    expect([-harm * now > 4, harm * survival > 3, -harm * cells > 1.3]).toEqual([true, true, true]);
  }
});

test("T1 is associated everywhere, with a null instrument and no link to the true causes", () => {
  const seen = study.proteins[decoy("confounding")];
  expect([
    abs(seen.z_image) > 4,
    seen.r_records / seen.r_image > 0.3,
    seen.odds_cause < 0,
    seen.odds_consequence < 0,
  ]).toEqual([true, true, true, true]);
  expectInert(decoy("confounding"));
});

test("T2 has a null instrument, and the true causes predict it", () => {
  const seen = study.proteins[decoy("reverse_causation")];
  expect([abs(seen.z_image) > 4, seen.odds_cause < 0, seen.odds_consequence > 5]).toEqual([true, true, true]);
  expectInert(decoy("reverse_causation"));
});

test("T3 predicts being imaged, and goes with the images but not with diagnoses", () => {
  const seen = study.proteins[decoy("selection")];
  expect([abs(seen.shift_imaged) > 0.11, abs(seen.z_image) > 4, abs(seen.r_records) < 0.035]).toEqual([
    true,
    true,
    true,
  ]);
  expectInert(decoy("selection"));
});

test("being imaged says nothing of the drivers", () => {
  expect(
    mean(study.world.truth.drivers.map(({ molecule }) => abs(study.proteins[molecule].shift_imaged))),
  ).toBeLessThan(0.025);
});

test("T4 twins look alike, and only the causal one answers either experiment", () => {
  const { causal, twin } = pair("T4");
  expect(study.proteins[causal].twin).toBe(twin);
  for (const member of [causal, twin]) expect(abs(study.proteins[member].z_image)).toBeGreaterThan(4);
  expect([abs(experiment(causal).now) > 4, abs(experiment(causal).cells) > 1.5]).toEqual([true, true]);
  expectInert(twin);
});

test("T5 shifts the images by site", () => {
  expect(study.siteChiSquare).toBeGreaterThan(20.5);
});

test("T6 makes athletes look remodelled, with no excess of diagnoses", () => {
  expect(study.athleteLooks).toBeGreaterThan(0.25);
  expect(study.athleteDiagnoses).toBeLessThan(0.15);
});

test("T7 is a disease locus, given which the protein says nothing", () => {
  const seen = study.proteins[decoy("pleiotropy")];
  expect([seen.at_locus, abs(seen.z_given_variant) < 3]).toEqual([true, true]);
  expectInert(decoy("pleiotropy"));
});

test("T8 passes Mendelian randomisation and cells, but its survival points the other way", () => {
  const { liability } = study.world.truth;
  const [seen, { now, survival, cells }] = [study.proteins[liability!], experiment(liability!)];
  expect([seen.odds_cause > 0, abs(seen.r_records) < 0.035, sign(seen.z_death) === -sign(seen.z_image)]).toEqual([
    true,
    true,
    true,
  ]);
  expect([abs(now) > 4, sign(now) * survival > 3, sign(now) * cells > 1.5]).toEqual([true, true, true]);
});

test("T9 has two modes, and its association lies between them", () => {
  const seen = study.proteins[decoy("measurement_artifact")];
  expect([seen.skew > 0.5, abs(seen.z_image) > 4, abs(seen.r_within_modes) < 0.06]).toEqual([true, true, true]);
  expectInert(decoy("measurement_artifact"));
});

test("A9 twins predict the second visit, and only five-year readouts find the causal one", () => {
  const { causal, twin } = pair("A9");
  for (const member of [causal, twin])
    expect([abs(study.proteins[member].z_progression) > 4, abs(study.proteins[member].z_image) < 4]).toEqual([
      true,
      true,
    ]);
  const { now, later, survival, cells } = experiment(causal);
  expect([abs(now) < 1.6, abs(cells) < 0.9, abs(later) > 4, sign(later) * survival < -2]).toEqual([
    true,
    true,
    true,
    true,
  ]);
  expectInert(twin);
});

test("a hard world's masked and late drivers escape a screen, and not a knockdown", () => {
  const hidden = hard.world.truth.drivers.filter(({ kind }) => kind === "masked" || kind === "late");
  expect(hidden).toHaveLength(3);
  expect(mean(hidden.map(({ molecule }) => abs(hard.proteins[molecule].r_image)))).toBeLessThan(0.07);
  for (const { molecule } of hidden) expect(abs(experiment(molecule, hard).later)).toBeGreaterThan(4);
});
