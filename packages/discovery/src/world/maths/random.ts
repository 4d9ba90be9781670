import { createHash } from "node:crypto";
import { normalQuantile } from "./normal-quantile.js";

/** Evenly spaced quantiles, so that a normal draw is one look-up. 4,096 of them stay in the fastest cache. */
const NORMALS = new Float32Array(4096).map((_, index) => normalQuantile((index + 0.5) / 4096));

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
    let a = state[0];
    let b = state[1];
    let c = state[2];
    let d = state[3];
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

  /** At least `count` random words, valid until the next call on any stream. */
  words(count: number): Int32Array {
    if (scratch.length < count) scratch = new Int32Array(count);
    return this.fill(scratch, count);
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
    return mean + deviation * NORMALS[this.fill(oneWord)[0] >>> 20];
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

  /** Overwrites a column with normal noise, plus `weight` times a signal. */
  noise(column: Float32Array, deviation = 1, weight = 0, signal = column): Float32Array {
    const pairs = column.length >> 1;
    mixNoise(column, this.words(pairs), pairs, deviation, weight, signal);
    if (column.length & 1) column[2 * pairs] = this.normal(weight * signal[2 * pairs], deviation);
    return column;
  }
}

function mixNoise(
  into: Float32Array,
  words: Int32Array,
  pairs: number,
  deviation: number,
  weight: number,
  signal: Float32Array,
): void {
  const normals = NORMALS;
  for (let pair = 0, i = 0; pair < pairs; pair++, i += 2) {
    const word = words[pair];
    into[i] = weight * signal[i] + deviation * normals[word & 4095];
    into[i + 1] = weight * signal[i + 1] + deviation * normals[word >>> 20];
  }
}

const oneWord = new Int32Array(1);
let scratch = new Int32Array(0);
