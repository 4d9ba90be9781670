import type { Tier, WorldSize, WorldTruth } from "./sealed/truth.js";

/** The result of an experiment: treated minus control. */
export interface Effect {
  effect: number;
  standardError: number;
}

/** What lowering a protein to its 5th percentile does, in a trial with two arms of 800 people. */
export interface KnockdownResult {
  /** Apparent severity in images, in standard deviations of latent severity. Positive is worse. */
  imagingNow: Effect;
  imagingFiveYears: Effect;
  /** The probability of surviving five years. Positive is better. */
  survival: Effect;
}

/** A world on disk. */
export interface World {
  /** The only folder that an agent may see. */
  releaseDir: string;
  truth: WorldTruth;
  /** The same protein and `noiseSeed` give the same result. Throws an `InputError` for an unknown protein. */
  knockdown(protein: string, noiseSeed: number): KnockdownResult;
  /** The acute change in apparent severity, with no follow-up. Seeded and checked like `knockdown`. */
  perturbCells(protein: string, noiseSeed: number): Effect;
}

/** Decides every byte of a world. */
export interface WorldOptions {
  /** Any safe integer. Choose a large random one for a world whose truth must stay private. */
  seed: number;
  /** By default `small`. */
  size?: WorldSize;
  /** By default `standard`. */
  tier?: Tier;
  /** From 200 to 500,000, in place of the size's own number. */
  participants?: number;
  /** False leaves out the image folders, and changes no other file of the release. */
  imaging?: boolean;
  /** Forces a messy or a clean world. By default the seed decides, and 40% are messy. */
  messy?: boolean;
  /** Forces a world without or with drivers. By default the seed decides, and 10% are null. */
  null?: boolean;
}

/** The options of `generateWorld`. */
export interface GenerateWorldOptions extends WorldOptions {
  /** Gets `release/` and `sealed/`. It must be absent, be empty, or hold this very world already. */
  dir: string;
  /** Worker threads. By default one for each core, up to 8. */
  threads?: number;
  /** Gets the share of the work that is done, from 0 to 1. */
  onProgress?(share: number): void;
  signal?: AbortSignal;
}
