import { createHash } from "node:crypto";
import { normalQuantile } from "./normal-quantile.js";

let quantiles: Float32Array | undefined;

/** 65,536 evenly spaced quantiles: a normal draw is one look-up, and a 32-bit word gives two. */
export function normalTable(): Float32Array {
  quantiles ??= new Float32Array(65_536).map((_, index) => normalQuantile((index + 0.5) / 65_536));
  return quantiles;
}

/** A stream of sfc32. Each part of a world has its own, named by a key, so no draw depends on the order of work. */
export class Random {
  private readonly state: Int32Array;

  constructor(...key: (string | number)[]) {
    const hash = createHash("sha256").update(JSON.stringify(key)).digest();
    this.state = Int32Array.from([0, 4, 8, 12], (offset) => hash.readInt32LE(offset));
  }

  /** Fills an array with random words. */
  fill(words: Int32Array, count = words.length): Int32Array {
    const { state } = this;
    let [a, b, c, d] = [state[0], state[1], state[2], state[3]];
    for (let i = 0; i < count; i++) {
      const word = (((a + b) | 0) + d) | 0;
      d = (d + 1) | 0;
      a = b ^ (b >>> 9);
      b = (c + (c << 3)) | 0;
      c = (((c << 21) | (c >>> 11)) + word) | 0;
      words[i] = word;
    }
    state[0] = a;
    state[1] = b;
    state[2] = c;
    state[3] = d;
    return words;
  }

  /** At least `count` random 16-bit numbers, valid until the next call on any stream. */
  halves(count: number): Uint16Array {
    if (scratch.length < count + 1) scratch = new Uint16Array(2 * Math.ceil((count + 1) / 2));
    this.fill(new Int32Array(scratch.buffer), Math.ceil(count / 2));
    return scratch;
  }

  /** Never reaches either bound. */
  uniform(low = 0, high = 1): number {
    return low + ((high - low) * ((this.fill(oneWord)[0] >>> 0) + 0.5)) / 2 ** 32;
  }

  /** From 0 up to, and not including, `count`. */
  below(count: number): number {
    return Math.floor(this.uniform() * count);
  }

  chance(probability: number): boolean {
    return this.uniform() < probability;
  }

  /** A uniform draw with a random sign. */
  signed(low: number, high = low): number {
    return (this.chance(0.5) ? 1 : -1) * this.uniform(low, high);
  }

  normal(mean = 0, deviation = 1): number {
    return mean + deviation * normalTable()[this.fill(oneWord)[0] >>> 16];
  }

  exponential(): number {
    return -Math.log(this.uniform());
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  /** The numbers below `count`, in random order. */
  permutation(count: number): Int32Array {
    const order = new Int32Array(count);
    for (let i = 0; i < count; i++) {
      const j = this.below(i + 1);
      order[i] = order[j];
      order[j] = i;
    }
    return order;
  }

  /** Overwrites a column with normal noise. */
  noise(column: Float32Array, deviation = 1): Float32Array {
    const [table, draws] = [normalTable(), this.halves(column.length)];
    for (let i = 0; i < column.length; i++) column[i] = deviation * table[draws[i]];
    return column;
  }
}

const oneWord = new Int32Array(1);
let scratch = new Uint16Array(0);
