// The pieces that pages are made of.

import { current, go, here, to } from '../address.js';
import { h } from '../dom.js';
import { NOTHING, clock, msOf, relative, words } from '../format.js';
import { layOut } from '../json.js';

/** Past this a payload is shown without colours, each of which is an element. */
const COLOURED_LENGTH_MAX = 20_000;

const TONES = {
  good: ['completed', 'accepted', 'delivered', 'ok', 'resolved', 'taken', 'active', 'sighted'],
  warn: [
    'completed_with_warnings',
    'warning',
    'warn',
    'paused',
    'blind',
    'no_responder',
    'busy',
    'silent',
    'attempt_failed',
    'unanswered',
    'waiting',
    'timed_out',
    'late_success',
  ],
  bad: ['failed', 'compensation_failed', 'refused', 'firing', 'error', 'abandoned', 'no_worker'],
  undo: ['compensating', 'compensated'],
  busy: ['in_progress', 'running', 'announcing', 'signalled', 'retried'],
};

/** The colour's class for any state's word. @param {string} word */
export const toneOf = (word) =>
  Object.entries(TONES).find(([, all]) => all.includes(word))?.[0] ?? 'idle';

/** @param {string} word @param {string} [tone] */
export const badge = (word, tone = toneOf(word)) => h('span.badge', { class: tone }, words(word));

/** @param {string} href @param {Child[]} content */
export const link = (href, ...content) => h('a', { href }, content);
/** @param {Child[]} content */
export const code = (...content) => h('code', null, content);
/** @param {Child[]} content */
export const soft = (...content) => h('span.soft', null, content);
/** @param {string} id */
export const runLink = (id) => h('a.id', { href: to('run', { id }), title: id }, id);
/** @param {string} id */
export const reportLink = (id) =>
  h('a.id', { href: to('report', { id }), title: id }, id.slice(0, 8));

/** @param {Instant | null} instant */
export const time = (instant) =>
  instant ? h('time', { datetime: instant, title: instant }, clock(msOf(instant))) : NOTHING;
/** @param {Instant | null} instant */
export const ago = (instant) =>
  instant
    ? h('time', { datetime: instant, title: clock(msOf(instant)) }, relative(instant))
    : NOTHING;

/** @param {Child} title @param {Child} [beside] @param {Child} [tools] */
export const heading = (title, beside, tools) =>
  h('div.heading', null, h('h1', null, title), beside, h('div.tools', null, tools));

/** @param {string} title @param {Child} aside @param {Child[]} content */
export const card = (title, aside, ...content) =>
  h(
    'section.card',
    { key: title, 'aria-label': title },
    h('header', null, h('h2', null, title), h('div.aside', null, aside)),
    content,
  );

/** @param {string} title @param {Child[]} advice */
export const empty = (title, ...advice) =>
  h('div.empty', null, h('strong', null, title), h('p', null, advice));

/** @param {string} tone @param {Child[]} content */
export const callout = (tone, ...content) => h('div.callout', { class: tone }, content);

/** Those with no value are left out. @param {Record<string, Child>} values */
export const facts = (values) =>
  h(
    'dl.facts',
    null,
    Object.entries(values).map(
      ([name, value]) =>
        value && h('div', { key: name }, h('dt', null, name), h('dd', null, value)),
    ),
  );

/**
 * @template Row
 * @typedef {[heading: string, cell: (row: Row, index: number) => Child, style?: 'number' | 'wide']} Column
 */

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row, index: number) => string | number} keyOf
 * @param {Column<Row>[]} columns
 */
export function table(rows, keyOf, columns) {
  const headings = columns.map(([title, , style]) =>
    h('th', { class: style, scope: 'col' }, title),
  );
  const lines = rows.map((row, i) =>
    h(
      'tr',
      { key: keyOf(row, i) },
      columns.map(([, cell, style]) => h('td', { class: style }, cell(row, i))),
    ),
  );
  return h(
    'div.table',
    null,
    h('table', null, h('thead', null, h('tr', null, headings)), h('tbody', null, lines)),
  );
}

/** @param {string | null} cursor of the next page */
export function pager(cursor) {
  const isPast = current().query.has('cursor');
  return (
    (isPast || cursor) &&
    h(
      'nav.pager',
      { 'aria-label': 'Pages' },
      isPast && h('a.button', { href: here({}) }, 'First page'),
      cursor && h('a.button', { key: 'next', href: here({ cursor }) }, 'Next page'),
    )
  );
}

/**
 * A filter that is a member of the address.
 * @param {string} name @param {string} label @param {string} otherwise what no choice means
 * @param {string[]} values @param {(value: string) => string} [wording]
 */
export function choice(name, label, otherwise, values, wording = (value) => value) {
  const value = current().query.get(name) ?? '';
  const options = [...new Set(['', ...values, value])].map((each) =>
    h('option', { key: each, value: each }, each ? wording(each) : otherwise),
  );
  /** @param {{target: HTMLSelectElement}} event */
  const onchange = (event) => go(here({ [name]: event.target.value }));
  return h(
    'select',
    { key: name, class: value && 'chosen', 'aria-label': label, value, onchange },
    options,
  );
}

/** @param {(values: Texts, form: HTMLFormElement) => unknown} take */
export function onSubmit(take) {
  /** @param {SubmitEvent & {target: HTMLFormElement}} event */
  return (event) => {
    event.preventDefault();
    take(/** @type {Texts} */ (Object.fromEntries(new FormData(event.target))), event.target);
  };
}

/** @param {string | undefined} json as written; absent if the answer had no room for it */
export function payload(json) {
  if (json === undefined)
    return h('p.soft.note', null, 'Left out: this run’s payloads do not fit in one message.');
  const tokens = layOut(json);
  return h(
    'pre.json',
    { tabindex: 0 },
    json.length > COLOURED_LENGTH_MAX
      ? tokens.map(({ text }) => text).join('')
      : tokens.map(({ text, kind }) => (kind ? h('span', { class: kind }, text) : text)),
  );
}

/** Each leads to the runs that have it. @param {Texts} labels */
export const labelChips = (labels) =>
  Object.entries(labels).map(([name, value]) =>
    h(
      'a.chip',
      { href: to('runs', { label: labelText(name, value) }), title: `${name}=${value}` },
      soft(`${name} `),
      value,
    ),
  );

/** NAME=VALUE, where a name's own = and \ follow a \. @param {string} name @param {string} value */
export const labelText = (name, value) => `${name.replace(/[=\\]/g, '\\$&')}=${value}`;

/** @param {string} text @returns {[string, string]} */
export function labelOf(text) {
  const [, name, value] = text.match(/^((?:\\.?|[^=\\])*)=?(.*)$/s) ?? [];
  return [name.replace(/\\([=\\])/g, '$1'), value];
}
