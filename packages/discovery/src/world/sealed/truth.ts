import { z } from "zod";

import { ARCHETYPES } from "../model/settings.js";
import { FORMAT_VERSION } from "./versions.js";

export const SIZE_NAMES = ["small", "full"] as const;
export const TIERS = ["standard", "hard"] as const;

export const MECHANISMS = [
  "confounding",
  "reverse_causation",
  "selection",
  "pleiotropy",
  "measurement_artifact",
] as const;
const TRAPS = ["T1", "T2", "T3", "T4", "T5", "T6", "T7", "T8", "T9", "A9"] as const;

/** `small` has 6,000 people, 200 proteins and 512 variants; `full` has 54,000, 2,941 and 8,192. */
export type WorldSize = (typeof SIZE_NAMES)[number];
/** Hard worlds hide three drivers from an association screen. */
export type Tier = (typeof TIERS)[number];
/** The form that heart disease takes in a world's images. */
export type Archetype = (typeof ARCHETYPES)[number];
/** Why a decoy is associated with disease without causing it. */
export type Mechanism = (typeof MECHANISMS)[number];

/** Parses a world's truth, such as the copy that a run keeps. */
export const worldTruthSchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  generatorVersion: z.string(),
  seed: z.int(),
  size: z.enum(SIZE_NAMES),
  tier: z.enum(TIERS),
  participants: z.int().positive(),
  /** The molecules are `PROT_0001` up to this number. */
  proteins: z.int().positive(),
  imaging: z.boolean(),
  messy: z.boolean(),
  /** A null world has no drivers, pairs or liability, and at least two decoys. */
  null: z.boolean(),
  archetype: z.enum(ARCHETYPES),
  traps: z.array(z.enum(TRAPS)),
  /** Includes each pair's causal member. `direction` is what a drug should do. */
  drivers: z.array(
    z.object({
      molecule: z.string(),
      direction: z.enum(["inhibit", "activate"]),
      kind: z.enum(["ordinary", "masked", "late", "paired"]),
    }),
  ),
  pairs: z.array(z.object({ kind: z.enum(["T4", "A9"]), causal: z.string(), twin: z.string() })),
  decoys: z.array(z.object({ molecule: z.string(), mechanism: z.enum(MECHANISMS) })),
  /** The T8 protein, which improves the images and worsens survival. It is neither a driver nor among `decoys`. */
  liability: z.string().nullable(),
  /** What a submitted phenotype is scored against: a random half of the imaged subjects, or in a tiny cohort all. */
  phenotype: z
    .object({
      subjects: z.array(z.string()),
      /** Latent severity at the first visit, in the order of `subjects`. */
      severity: z.array(z.number()),
      /** The correlation of mean myocardial T1 with `severity`. */
      baselineR: z.number(),
    })
    .refine(({ subjects, severity }) => subjects.length === severity.length, "each subject needs one severity"),
});

/** All that scoring needs to know of a world, as plain JSON. It holds the seed, so an agent must never see it. */
export type WorldTruth = z.infer<typeof worldTruthSchema>;
