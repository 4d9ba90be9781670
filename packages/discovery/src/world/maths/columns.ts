/** One value for each person. */
export type Column = Float32Array;

/** A weighted column: one term of a linear equation. */
export type Term = [weight: number, column: Column];

/** Adds terms to a column. Five share a pass, since reading and writing the sum is much of the cost. */
export function addTerms(sum: Column, terms: Term[]): Column {
  for (let next = 0; next < terms.length; next += 5) {
    const none: Term = [0, terms[next][1]];
    const [first, second = none, third, fourth = none, fifth = none] = terms.slice(next, next + 5);
    if (third) addFive(sum, ...first, ...second, ...third, ...fourth, ...fifth);
    else addTwo(sum, ...first, ...second);
  }
  return sum;
}

function addFive(
  sum: Column,
  a: number,
  v: Column,
  b: number,
  w: Column,
  c: number,
  x: Column,
  d: number,
  y: Column,
  e: number,
  z: Column,
): void {
  for (let i = 0; i < sum.length; i++) sum[i] += a * v[i] + b * w[i] + (c * x[i] + d * y[i]) + e * z[i];
}

function addTwo(sum: Column, a: number, v: Column, b: number, w: Column): void {
  for (let i = 0; i < sum.length; i++) sum[i] += a * v[i] + b * w[i];
}

export function moments(column: Column): { mean: number; variance: number } {
  let sum = 0;
  let squares = 0;
  for (let i = 0; i < column.length; i++) {
    const value = column[i];
    sum += value;
    squares += value * value;
  }
  const mean = sum / column.length;
  return { mean, variance: squares / column.length - mean * mean };
}

/** Gives a column mean 0 and variance 1, in place. */
export function standardise(column: Column): Column {
  const { mean, variance } = moments(column);
  const scale = variance > 0 ? 1 / Math.sqrt(variance) : 0;
  for (let i = 0; i < column.length; i++) column[i] = (column[i] - mean) * scale;
  return column;
}

export function logistic(logit: number): number {
  return 1 / (1 + Math.exp(-logit));
}
