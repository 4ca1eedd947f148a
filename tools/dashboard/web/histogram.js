// Reads a duration_histogram. A bin's middle stands for all that it holds.

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {Bin} bin */
const middle = ([from, below]) => (from + below) / 2;

/** @param {Bin[]} bins */
export const totalNs = (bins) => sum(bins.map((bin) => middle(bin) * bin[2]));

/** @param {Bin[]} bins @param {number} fraction */
export function quantileNs(bins, fraction) {
  let left = fraction * sum(bins.map((bin) => bin[2]));
  const found = bins.find((bin) => (left -= bin[2]) <= 0);
  return found ? middle(found) : null;
}
