// Charts over time: stacked bars, or lines. Each bucket is a link that shows its numbers when it is
// pointed at, and the arrow keys go from one to the next.

import { h } from '../dom.js';
import { DAY_MS, clock, day } from '../format.js';
import { sum } from '../histogram.js';
import { linear, logarithmicTime } from './scales.js';

/**
 * @import {Scale} from './scales.js'
 * @typedef {{name: string, tone: string, values: (number | null)[]}} Series
 * @typedef {{sinceMs: number, everyMs: number, buckets: number, stride: number}} Period each `stride`th bucket is labelled
 * @typedef {object} Chart
 * @property {Period} period
 * @property {Series[]} series
 * @property {(value: number) => string} format
 * @property {(sinceMs: number, untilMs: number) => string} linkTo
 */

/** @param {KeyboardEvent & {target: HTMLElement}} event */
function step(event) {
  const { previousElementSibling: ArrowLeft, nextElementSibling: ArrowRight } = event.target;
  const next = { ArrowLeft, ArrowRight }[event.key];
  if (next instanceof HTMLElement) next.focus();
}

/** @param {Chart} chart @param {number} i @param {Child} bars */
function bucket({ period, series, format, linkTo }, i, bars) {
  const ms = period.sinceMs + i * period.everyMs;
  const when = `${clock(ms).slice(0, 16)} – ${clock(ms + period.everyMs).slice(11, 16)}`;
  const present = series.flatMap(({ name, tone, values }) => {
    const value = values[i];
    return value ? [{ name, tone, text: format(value) }] : [];
  });
  return h(
    'a.bucket',
    {
      key: ms,
      href: linkTo(ms, ms + period.everyMs),
      tabindex: i === period.buckets - 1 ? 0 : -1,
      'aria-label': [when, ...present.map(({ name, text }) => `${name} ${text}`)].join(', '),
    },
    bars,
    h(
      'div.tip',
      { class: 2 * i > period.buckets && 'leftward' },
      h('strong', null, when),
      present.map(({ name, tone, text }) =>
        h('div', null, h('i.swatch', { class: tone }), name, h('b', null, text)),
      ),
    ),
  );
}

/** @param {Chart} chart @param {Scale} scale @param {(i: number) => Child} barsOf @param {Child} [lines] */
function frame(chart, scale, barsOf, lines) {
  const { sinceMs, everyMs, buckets, stride } = chart.period;
  const ticks = Array.from({ length: buckets }, (_, i) => {
    const ms = sinceMs + i * everyMs;
    return (
      (ms / everyMs) % stride === 0 &&
      h(
        'span',
        { '--at': (i + 0.5) / buckets },
        stride * everyMs >= DAY_MS ? day(ms) : clock(ms).slice(11, 16),
      )
    );
  });
  return h(
    'figure.chart',
    null,
    h(
      'div.scale',
      null,
      scale.ticks.map((value) => h('span', { '--at': scale.at(value) }, chart.format(value))),
    ),
    h(
      'div.plot',
      { onkeydown: step },
      lines,
      Array.from({ length: buckets }, (_, i) => bucket(chart, i, barsOf(i))),
    ),
    h('div.ticks', null, ticks),
    h(
      'figcaption',
      null,
      chart.series.map(({ name, tone }) => h('span', null, h('i.swatch', { class: tone }), name)),
    ),
  );
}

/** @param {Chart} chart */
export function barChart(chart) {
  const totals = Array.from({ length: chart.period.buckets }, (_, i) =>
    sum(chart.series.map(({ values }) => values[i] ?? 0)),
  );
  const scale = linear(Math.max(...totals), 3);
  return frame(chart, scale, (i) =>
    chart.series.map(
      ({ name, tone, values }) =>
        !!values[i] && h('i.bar', { key: name, class: tone, '--size': scale.at(values[i] ?? 0) }),
    ),
  );
}

/** Of durations. A bucket with no value breaks the line. @param {Chart} chart */
export function lineChart(chart) {
  const scale = logarithmicTime(
    chart.series.flatMap(({ values }) => values.filter((value) => value !== null)),
  );
  const paths = chart.series.map(({ tone, values }) => {
    const moves = values.map((value, i) =>
      value === null
        ? ''
        : `${i > 0 && values[i - 1] !== null ? 'L' : 'M'}${i + 0.5} ${1 - scale.at(value)}h0`,
    );
    const lone = moves.filter((move, i) => move[0] === 'M' && moves[i + 1]?.[0] !== 'L');
    return [
      h('path', { class: tone, d: moves.join('') }),
      h('path.lone', { class: tone, d: lone.join('') }),
    ];
  });
  return frame(
    chart,
    scale,
    () => null,
    h(
      'svg',
      {
        viewBox: `0 0 ${chart.period.buckets} 1`,
        preserveAspectRatio: 'none',
        'aria-hidden': 'true',
      },
      paths,
    ),
  );
}

/** @param {number} fraction @param {string} tone */
export const meter = (fraction, tone) => h('span.meter', { class: tone, '--size': fraction });
