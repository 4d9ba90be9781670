/** One value for each person. */
export type Column = Float32Array;

/** A weighted column: one term of a linear equation. */
export type Term = [weight: number, column: Column];

/** Adds terms to a column. Four share a pass, since memory traffic is the cost. */
export function addTerms(sum: Column, terms: Term[]): Column {
  let next = 0;
  for (; next + 4 <= terms.length; next += 4) {
    const [[a, w], [b, x], [c, y], [d, z]] = terms.slice(next, next + 4);
    for (let i = 0; i < sum.length; i++) sum[i] += a * w[i] + b * x[i] + c * y[i] + d * z[i];
  }
  for (; next + 2 <= terms.length; next += 2) {
    const [[a, x], [b, y]] = terms.slice(next, next + 2);
    for (let i = 0; i < sum.length; i++) sum[i] += a * x[i] + b * y[i];
  }
  for (const [a, x] of terms.slice(next)) for (let i = 0; i < sum.length; i++) sum[i] += a * x[i];
  return sum;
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
