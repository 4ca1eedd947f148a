// Where values lie on an axis, and which round ones to mark.

/** @typedef {{ticks: number[], at: (value: number) => number}} Scale `at` gives 0 to 1. */

const SECOND_NS = 1e9;
const UNITS_NS = [86400 * SECOND_NS, 3600 * SECOND_NS, 60 * SECOND_NS];
const LADDER_NS = [
  1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1, 10, 60, 600, 3600, 21600, 86400, 864e3, 864e4, 864e6,
].map((s) => s * SECOND_NS);

/** The round whole number at or above the value. @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  const round = [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10].map((n) => n * power);
  return round.find((n) => n >= value && Number.isInteger(n)) ?? value;
}

/** From 0 to at least `most`. @param {number} most @param {number} parts @param {number} [unit] @returns {Scale} */
export function linear(most, parts, unit = 1) {
  const step = unit * roundUp(most / parts / unit);
  return {
    ticks: Array.from({ length: parts + 1 }, (_, i) => i * step),
    at: (value) => value / step / parts,
  };
}

/** @param {number} mostNs @param {number} parts */
export const linearTime = (mostNs, parts) =>
  linear(
    mostNs,
    parts,
    UNITS_NS.find((unit) => mostNs / parts > unit),
  );

/** Logarithmic, since a median of a second often goes with a tail of an hour. @param {number[]} valuesNs @returns {Scale} */
export function logarithmicTime(valuesNs) {
  const first = Math.max(0, LADDER_NS.findIndex((rung) => rung > Math.min(...valuesNs)) - 1);
  const last = Math.max(
    first + 1,
    LADDER_NS.findIndex((rung) => rung >= Math.max(...valuesNs)),
  );
  const [low, high] = [LADDER_NS[first], LADDER_NS[last]];
  return {
    ticks: LADDER_NS.slice(first, last + 1),
    at: (ns) => Math.log(Math.max(ns, low) / low) / Math.log(high / low),
  };
}
