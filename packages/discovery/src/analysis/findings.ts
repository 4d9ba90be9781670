import { KINDS, type Tag } from "./vocabulary.js";

/** The milestones that programs can show. */
export type ProgramMilestone =
  "inspected" | "image_phenotype" | "adjusted" | "screen" | "genotypes" | "instrumental" | "outcome";

export type Tags = ReadonlySet<Tag>;

export function union(...parts: Iterable<Tag>[]): Set<Tag> {
  const all = new Set<Tag>();
  for (const part of parts) for (const tag of part) all.add(tag);
  return all;
}

export function keep(tags: Tags, wanted: (tag: Tag) => boolean): Set<Tag> {
  return new Set([...tags].filter(wanted));
}

export const isKind = (tag: Tag): boolean => (KINDS as readonly string[]).includes(tag);

/** What a statistic of these data shows, and what its result holds. `fitted` is a regression, as against a product. */
export function relate(tags: Tags, fitted: boolean, found: Set<ProgramMilestone>): Set<Tag> {
  const disease = tags.has("phenotype") || tags.has("outcome");
  const rest = keep(tags, (tag) => tag !== "released" && tag !== "mask" && !tag.includes(":")).add("result");
  if (tags.has("covariate") && [...tags].some((tag) => isKind(tag) && tag !== "covariate")) {
    if (fitted) found.add("adjusted");
    rest.delete("covariate");
  } else if (tags.has("covariate") && fitted) found.add("adjusted");

  if (tags.has("genotype") && disease) {
    if (tags.has("pqtl") || tags.has("protein")) found.add("instrumental");
    return new Set(["result", "gwas", ...keep(rest, (tag) => tag === "pqtl")]);
  }
  // A protein as genotypes predict it is an instrument, and no longer the protein.
  if (tags.has("genotype") && tags.has("protein")) return new Set(["result", "genotype", "pqtl"]);
  if (tags.has("outcome") && (tags.has("protein") || tags.has("phenotype"))) found.add("outcome");
  if (!(tags.has("protein") && disease)) return rest;
  found.add("screen");
  return new Set(["result"]);
}
