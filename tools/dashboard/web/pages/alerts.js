// The rules, the worst first, and the notices that they have sent.

import { here, to } from '../address.js';
import { ask } from '../api.js';
import { h } from '../dom.js';
import { NOTHING, counted } from '../format.js';
import {
  ago,
  badge,
  callout,
  card,
  code,
  empty,
  heading,
  link,
  pager,
  soft,
  table,
  time,
  toneOf,
} from '../parts/widgets.js';

const WORST_FIRST = ['firing', 'blind', 'pending', 'ok', 'no_data', 'new'];

/** @param {string} state */
const toneOfState = (state) => (state === 'pending' ? 'warn' : toneOf(state));

/** @param {AlertRule[]} rules */
const ruleTable = (rules) =>
  table(rules, (rule) => rule.name, [
    ['Rule', (rule) => link(here({ rule: rule.name }), rule.name)],
    ['State', (rule) => badge(rule.state, toneOfState(rule.state))],
    ['Severity', (rule) => rule.severity],
    [
      'Condition',
      (rule) => [
        rule.condition,
        h('div.soft', null, rule.description),
        h('div.warn', null, rule.cause),
      ],
      'wide',
    ],
    ['Value', (rule) => rule.value_text ?? NOTHING, 'number'],
    [
      'Tells',
      (rule) => [
        rule.notify.map((target) => h('div', null, code(target))),
        rule.undelivered > 0 &&
          h('div.warn', null, `${counted(rule.undelivered, 'notice')} undelivered`),
      ],
    ],
    ['Evaluated', (rule) => ago(rule.evaluated_at), 'number'],
  ]);

/** @param {Notice[]} history */
const noticeTable = (history) =>
  table(history, (notice) => notice.id, [
    ['When', (notice) => time(notice.at)],
    ['Rule', (notice) => notice.rule],
    ['Event', (notice) => badge(notice.event)],
    ['Notice', (notice) => notice.text, 'wide'],
    [
      'Deliveries',
      (notice) =>
        notice.deliveries.map(({ target, state, cause }) =>
          h('div', null, badge(state), ' ', code(target), h('div.soft.wraps', null, cause)),
        ),
    ],
  ]);

/** @type {Page} */
export async function alerts(query) {
  const name = query.get('rule');
  const [{ rules }, { history, cursor }] = await Promise.all([
    ask('alerts.v1.rules.list', { limit: 1000 }),
    ask('alerts.v1.history', { name, limit: 50, cursor: query.get('cursor') }),
  ]);
  const shown = rules
    .filter((rule) => !name || rule.name === name)
    .sort((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
  return () => [
    heading(
      'Alerts',
      name &&
        h('a.chip.chosen', { href: to('alerts'), 'aria-label': 'Show all rules' }, `${name} ×`),
    ),
    shown.map((rule) =>
      rule.alerts.map(({ state, text, since }) =>
        callout(
          toneOfState(state),
          h('b', null, `${rule.name}: `),
          text,
          soft(` · ${state}, began `, ago(since)),
        ),
      ),
    ),
    card(
      'Rules',
      'evaluated each minute',
      shown.length > 0
        ? ruleTable(shown)
        : empty(
            'No rules',
            'A rule can watch failures, durations, a backlog, a missing worker or a late report. Store one with ',
            code('engine-ctl alert define FILE'),
            '.',
          ),
    ),
    card(
      'Notices',
      null,
      history.length > 0
        ? noticeTable(history)
        : empty(
            'None has been sent',
            'A rule sends one when it fires, and one when it comes right.',
          ),
    ),
    pager(cursor),
  ];
}
