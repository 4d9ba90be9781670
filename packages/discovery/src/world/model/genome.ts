import type { Column } from "../maths/columns.js";
import { normalQuantile } from "../maths/normal-quantile.js";
import { Random } from "../maths/random.js";
import { range } from "../names.js";
import type { Settings } from "./settings.js";

/** Variants come in blocks of 8 in linkage. A person's block is one 16-bit word, with two bits for each dosage. */
export const BLOCK = 8;
export const CHROMOSOMES = 22;
const POOL = 1024;
const DRIFT = 0.02;

/** A variant's effect for each standard deviation of its dosage. */
export type VariantEffect = { variant: number; weight: number };

/** Where a variant lies. Blocks are far enough apart that a cis window holds one. */
export function locate({ variants }: Settings, variant: number): { chromosome: number; position: number } {
  const blocks = variants / BLOCK;
  const block = Math.floor(variant / BLOCK);
  const chromosome = Math.floor((block * CHROMOSOMES) / blocks);
  const first = Math.ceil((chromosome * blocks) / CHROMOSOMES);
  return { chromosome: chromosome + 1, position: 1_000_000 + (block - first) * 3_000_000 + (variant % BLOCK) * 20_000 };
}

/** Everyone's genotypes, in memory that threads share. */
export class Genome {
  private readonly frequencies: Float64Array;

  constructor(
    private readonly settings: Settings,
    private readonly memory: SharedArrayBuffer,
  ) {
    const random = new Random(settings.seed, "frequencies");
    this.frequencies = new Float64Array(settings.variants).map(() => random.uniform(0.1, 0.5));
  }

  static allocate({ people, variants }: Settings): SharedArrayBuffer {
    return new SharedArrayBuffer((2 * people * variants) / BLOCK);
  }

  block(block: number): Uint16Array {
    const { people } = this.settings;
    return new Uint16Array(this.memory, 2 * people * block, people);
  }

  /** Gives each person two haplotypes from their ancestry's pool. Every block is drawn before any is read. */
  drawBlock(block: number, ancestry: Uint8Array): Uint16Array {
    const random = new Random(this.settings.seed, "block", block);
    const pool = this.haplotypePool(block, random);
    const words = this.block(block);
    const draws = random.words(ancestry.length);
    for (let i = 0; i < words.length; i++) {
      const own = ancestry[i] * POOL;
      words[i] = pool[own + (draws[i] & (POOL - 1))] + pool[own + ((draws[i] >> 16) & (POOL - 1))];
    }
    return words;
  }

  /** Adds the variants' effects to a column, up to a constant. Three share a pass. */
  addEffects(sum: Column, effects: VariantEffect[]): Column {
    for (let next = 0; next < effects.length; next += 3) {
      const [[a, x, s], [b, y, t], [c, z, u]] = range(3).map((offset) => this.perAllele(effects.at(next + offset)));
      const byDosages = new Float32Array(64).map((_, n) => a * (n & 3) + b * ((n >> 2) & 3) + c * (n >> 4));
      addByDosages(sum, byDosages, x, s, y, t, z, u);
    }
    return sum;
  }

  private perAllele({ variant, weight }: VariantEffect = { variant: 0, weight: 0 }): [number, Uint16Array, number] {
    const p = this.frequencies[variant];
    return [weight / Math.sqrt(2 * p * (1 - p)), this.block(Math.floor(variant / BLOCK)), 2 * (variant % BLOCK)];
  }

  /** Each haplotype thresholds a Gaussian AR(1) chain, at frequencies that have drifted between ancestries. */
  private haplotypePool(block: number, random: Random): Uint16Array {
    const rho = random.uniform(0.5, 0.85);
    const fresh = Math.sqrt(1 - rho * rho);
    const pool = new Uint16Array(3 * POOL);
    const chain = random.noise(new Float32Array(POOL));
    for (let offset = 0; offset < BLOCK; offset++) {
      const p = this.frequencies[block * BLOCK + offset];
      const drifted = (): number => Math.max(random.normal(p, Math.sqrt(DRIFT * p * (1 - p))), 0.02);
      const [first, second, third] = range(3).map(() => normalQuantile(drifted()));
      const shift = 2 * offset;
      random.noise(chain, fresh, rho);
      for (let h = 0; h < POOL; h++) {
        const value = chain[h];
        pool[h] |= Number(value < first) << shift;
        pool[POOL + h] |= Number(value < second) << shift;
        pool[2 * POOL + h] |= Number(value < third) << shift;
      }
    }
    return pool;
  }
}

function addByDosages(
  sum: Column,
  table: Float32Array,
  x: Uint16Array,
  s: number,
  y: Uint16Array,
  t: number,
  z: Uint16Array,
  u: number,
): void {
  for (let i = 0; i < sum.length; i++)
    sum[i] += table[((x[i] >> s) & 3) | (((y[i] >> t) & 3) << 2) | (((z[i] >> u) & 3) << 4)];
}
