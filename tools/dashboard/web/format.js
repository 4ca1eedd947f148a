// Numbers and times for people. Times are in the browser's zone.

export const NOTHING = '–';
export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const whole = new Intl.NumberFormat('en');
const short = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
/** @param {number} value */
const threeDigits = (value) => Number(value.toPrecision(3));
/** @param {number} value */
const twoPlaces = (value) => String(value).padStart(2, '0');

/** @param {number} value */
export const number = (value) => whole.format(value);
/** @param {number} value */
export const compact = (value) => short.format(value);
/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
/** @param {string} word of the contract */
export const words = (word) => word.replaceAll('_', ' ');

/** Only none reads as 0%, and only all as 100%. @param {number | null} fraction */
export function percent(fraction) {
  if (fraction === null) return NOTHING;
  if (fraction > 0 && fraction < 0.001) return '<0.1%';
  if (fraction < 1 && fraction > 0.999) return '>99.9%';
  return `${Number((100 * fraction).toFixed(1))}%`;
}

/** @param {number | null} ns */
export function duration(ns) {
  if (ns === null) return NOTHING;
  if (ns <= 0) return '0';
  if (ns < 999_500) return `${threeDigits(ns / 1e3)} µs`;
  if (ns < 999.5e6) return `${threeDigits(ns / 1e6)} ms`;
  if (ns < 59.95e9) return `${threeDigits(ns / 1e9)} s`;
  const s = Math.round(ns / 1e9);
  const counts = [s / 86400, (s / 3600) % 24, (s / 60) % 60, s % 60].map(Math.floor);
  const first = counts.findIndex((count) => count > 0);
  return [first, first + 1]
    .filter((i) => counts[i])
    .map((i) => counts[i] + 'dhms'[i])
    .join(' ');
}

/** Milliseconds since 1970, with the fraction that Date drops. @param {Instant} instant */
export function msOf(instant) {
  const fraction = instant.match(/\.\d+/)?.[0] ?? '';
  return Date.parse(instant.replace(fraction, '')) + 1000 * Number(fraction);
}

/** To the end, or to now. @param {Instant | null} from @param {Instant | null} until */
export const elapsed = (from, until) =>
  from ? duration(1e6 * ((until ? msOf(until) : Date.now()) - msOf(from))) : NOTHING;

/** As 2026-03-31 18:30:05. @param {number} ms */
export function clock(ms) {
  const at = new Date(ms);
  const date = [at.getFullYear(), at.getMonth() + 1, at.getDate()].map(twoPlaces).join('-');
  return `${date} ${[at.getHours(), at.getMinutes(), at.getSeconds()].map(twoPlaces).join(':')}`;
}

/** As Mar 31. @param {number} ms */
export const day = (ms) =>
  new Date(ms).toLocaleDateString('en', { month: 'short', day: 'numeric' });

/** As "5m ago" or "in 2h 10m". @param {Instant} instant */
export function relative(instant) {
  const ms = msOf(instant) - Date.now();
  const unit = Math.abs(ms) < MINUTE_MS ? 1000 : MINUTE_MS;
  const text = duration(1e6 * unit * Math.round(Math.abs(ms) / unit));
  return text === '0' ? 'just now' : ms < 0 ? `${text} ago` : `in ${text}`;
}
