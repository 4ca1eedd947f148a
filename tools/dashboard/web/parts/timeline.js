// A run's steps and compensations along one axis of time. Each opens to show all that it has.

import { h } from '../dom.js';
import { NOTHING, duration, elapsed, msOf, number, relative, words } from '../format.js';
import { partsOf } from '../json.js';
import { live } from '../live.js';
import { linearTime } from './scales.js';
import { spansOf, taskKey } from './spans.js';
import {
  badge,
  callout,
  code,
  facts,
  payload,
  runLink,
  soft,
  table,
  time,
  toneOf,
} from './widgets.js';

/**
 * @typedef {object} Axis what all rows share
 * @property {Run} run
 * @property {number} untilMs
 * @property {(ms: number) => number} at
 * @property {Map<string, RunEvent[]>} events by taskKey()
 * @property {boolean} isWhole whether those are all that the run has had
 */

const KINDS = /** @type {const} */ (['sleep', 'wait', 'workflow', 'fail']);
const SPAN_WORDS = {
  work: 'at work',
  failed: 'an attempt that failed',
  backoff: 'backoff',
  unserved: 'no free worker',
};

/** @type {Set<string>} The ids of the steps that are open. Only those lay their payloads out. */
const opened = new Set();

/** @param {Step} step */
function targetOf(step) {
  const kind = KINDS.find((each) => step[each]);
  return kind ? `${kind} ${step[kind]}` : step.subject;
}

/** @param {Step} step */
function remarkOn({ items, attempts, waiting_for, wakes_at, status }) {
  const remarks = [
    items &&
      `${number(items.completed)} of ${number(items.total)}${items.failed ? `, ${number(items.failed)} failed` : ''}`,
    !items && attempts > 1 && `${attempts} attempts`,
    wakes_at
      ? `wakes ${relative(wakes_at)}`
      : waiting_for && !items && `awaits ${words(waiting_for)}`,
    status === 'skipped' && status,
  ];
  return remarks.filter(Boolean).join(' · ');
}

/** The last word on each item, the troubled first. @param {Step} step @param {Axis} axis */
function items(step, { events, isWhole }) {
  const all = [...events.values()]
    .map((own) => own[own.length - 1])
    .filter((last) => last.step === step.name && last.index !== null && !last.compensation)
    .filter(({ event }) => isWhole || event === 'completed' || event === 'failed');
  const ordered = all.sort(
    (a, b) =>
      Number(a.event === 'completed') - Number(b.event === 'completed') ||
      Number(a.index) - Number(b.index),
  );
  return (
    all.length > 0 && [
      h('h3', null, isWhole ? 'Items' : 'Items that end on this page of the history'),
      table(ordered, (last) => String(last.index), [
        ['Item', (last) => last.index],
        ['State', (last) => badge(last.event)],
        ['Message', (last) => last.message, 'wide'],
        step.workflow
          ? ['Child run', (last) => last.child && runLink(last.child)]
          : ['Worker', (last) => soft(last.worker)],
      ]),
    ]
  );
}

/** @param {RunEvent[]} own */
function failedAttempts(own) {
  const failed = own.filter(({ event }) => event === 'attempt_failed');
  return (
    failed.length > 0 && [
      h('h3', null, 'Earlier attempts'),
      table(failed, (_, i) => i, [
        ['Failed at', (each) => time(each.at)],
        ['Message', (each) => each.message, 'wide'],
        ['Worker', (each) => soft(each.worker)],
      ]),
    ]
  );
}

/** @param {Step} step @param {string | undefined} json @param {Child} extras */
function details(step, json, extras) {
  const parts = partsOf(json);
  const entries = partsOf(parts.get('log'));
  return h(
    'div.details',
    null,
    step.error && callout('bad', step.error),
    step.warning && callout('warn', step.warning),
    facts({
      Status: badge(step.status),
      Started: step.started_at && time(step.started_at),
      Ended: step.ended_at && time(step.ended_at),
      Worker: step.worker,
      'Child run': step.child && runLink(step.child),
      'Step id': code(step.step_id),
    }),
    extras,
    step.status.startsWith('completed') && [h('h3', null, 'Result'), payload(parts.get('result'))],
    !!step.log?.length && [
      h('h3', null, 'Log'),
      table(step.log, (_, i) => i, [
        ['Level', (entry) => badge(entry.level)],
        [
          'Message',
          (entry, i) => [entry.message, ' ', soft(code(partsOf(entries.get(i)).get('context')))],
          'wide',
        ],
      ]),
    ],
  );
}

/** @param {Step} step @param {boolean} compensation @param {string | undefined} json @param {Axis} axis */
function row(step, compensation, json, axis) {
  const { untilMs, at, events } = axis;
  const own = events.get(taskKey({ step: step.name, compensation, index: step.index })) ?? [];
  const tone = compensation && step.status === 'completed' ? 'undo' : toneOf(step.status);
  const spans =
    step.started_at && step.status !== 'skipped'
      ? spansOf(step, axis.isWhole ? own : [], untilMs)
      : [];
  const bars = spans.map((span) =>
    h('i.span', {
      class: span.kind === 'work' ? tone : span.kind,
      title: `${SPAN_WORDS[span.kind]}: ${duration(1e6 * (span.untilMs - span.fromMs))}`,
      '--at': at(span.fromMs),
      '--size': at(span.untilMs) - at(span.fromMs),
    }),
  );
  /** @param {{target: HTMLDetailsElement}} event */
  const ontoggle = ({ target }) => {
    opened[target.open ? 'add' : 'delete'](step.step_id);
    live.redraw();
  };
  return h(
    'details.step',
    { key: step.step_id, class: step.status, open: opened.has(step.step_id), ontoggle },
    h(
      'summary',
      null,
      h('span.mark', { class: tone, role: 'img', 'aria-label': words(step.status) }),
      h(
        'span.name',
        null,
        h('b', null, step.name, typeof step.index === 'number' && ` [${step.index}]`),
        soft(targetOf(step)),
      ),
      h('span.track', null, bars),
      h(
        'span.took',
        null,
        spans.length ? elapsed(step.started_at, step.ended_at) : NOTHING,
        soft(remarkOn(step)),
      ),
      (step.error || step.warning || step.child) &&
        h(
          'span.gist',
          null,
          step.child && ['child ', runLink(step.child), ' '],
          h('span', { class: step.error ? 'bad' : 'warn' }, step.error ?? step.warning),
        ),
    ),
    opened.has(step.step_id) &&
      details(step, json, [failedAttempts(own), step.items && items(step, axis)]),
  );
}

/**
 * @param {Run} run
 * @param {Map<string | number, string>} parts its members, as written
 * @param {RunEvent[]} history or a page of it
 * @param {boolean} isWhole
 * @param {number} nowMs
 */
export function timeline(run, parts, history, isWhole, nowMs) {
  const events = new Map();
  for (const event of history)
    if (!events.get(taskKey(event))?.push(event)) events.set(taskKey(event), [event]);
  const fromMs = msOf(run.started_at);
  const untilMs = run.ended_at ? msOf(run.ended_at) : nowMs;
  const scale = linearTime(1e6 * (untilMs - fromMs), 4);
  /** @type {Axis} */
  const axis = { run, untilMs, events, isWhole, at: (ms) => scale.at(1e6 * (ms - fromMs)) };
  /** @param {'steps' | 'compensations'} list */
  const rows = (list) => {
    const texts = partsOf(parts.get(list));
    const omitted = run[`${list}_omitted`];
    return [
      run[list].map((step, i) => row(step, list === 'compensations', texts.get(i), axis)),
      !!omitted &&
        h('p.soft.note', null, `${number(omitted)} more, neither open nor failed, are not listed.`),
    ];
  };
  const ticks = scale.ticks.map((ns) => h('span', { '--at': scale.at(ns) }, duration(ns)));
  return h(
    'div.timeline',
    null,
    h('div.axis', null, h('div.ticks', null, ticks)),
    rows('steps'),
    run.compensations.length > 0 && h('h3', null, 'Compensations'),
    rows('compensations'),
  );
}

export const timelineKey = () =>
  h(
    'div.key',
    null,
    /** @type {const} */ (['failed', 'backoff', 'unserved']).map((kind) =>
      h('span', null, h('i.swatch', { class: kind }), SPAN_WORDS[kind]),
    ),
  );
