// What needs a person now, whatever the overview's window.

import { to } from '../address.js';
import { ask, unless } from '../api.js';
import { h } from '../dom.js';
import { counted, number } from '../format.js';
import { sum } from '../histogram.js';
import { badge, card, code } from './widgets.js';

/** @typedef {{kind: string, tone: string, href: string, text: Child}} Concern */

const LISTED_OF_A_KIND = 3;

/** The first few, and then one that counts the rest. @param {Concern[]} all @param {string} href */
function few(all, href) {
  if (all.length <= LISTED_OF_A_KIND + 1) return all;
  return [
    ...all.slice(0, LISTED_OF_A_KIND),
    { ...all[0], href, text: `and ${number(all.length - LISTED_OF_A_KIND)} more` },
  ];
}

/** @param {AlertRule[]} rules @returns {Concern[]} */
function ofAlerts(rules) {
  const href = to('alerts');
  const firing = rules.flatMap(({ name, alerts }) =>
    alerts
      .filter(({ state }) => state === 'firing')
      .map(({ text }) => ({
        kind: 'alert',
        tone: 'bad',
        href,
        text: [h('b', null, name), `: ${text}`],
      })),
  );
  const blind = rules
    .filter(({ cause }) => cause)
    .map(({ name, cause }) => ({
      kind: 'blind alert',
      tone: 'warn',
      href,
      text: [h('b', null, name), ` cannot be evaluated: ${cause}`],
    }));
  return [...few(firing, href), ...few(blind, href)];
}

/** @param {StatsRow[]} rows @param {string} status @param {string} kind @param {string} state @returns {Concern[]} */
function ofRuns(rows, status, kind, state) {
  const all = rows.filter((row) => row.status === status);
  if (all.length === 0) return [];
  const total = sum(all.map(({ count }) => count));
  const types = all.length > 1 ? `${all.length} workflows, led by ${all[0].type}` : all[0].type;
  return [
    {
      kind,
      tone: status === 'queued' ? 'warn' : 'bad',
      href: to('runs', { status }),
      text: [h('b', null, counted(total, 'run')), ` ${state}, in ${types}`],
    },
  ];
}

/** @param {EngineStatus} status @returns {Concern[]} */
function ofDispatch({ subjects, paused, all_paused }) {
  const href = to('workers');
  const lacking = subjects
    .filter((load) => load.no_worker > 0)
    .sort((a, b) => b.no_worker - a.no_worker);
  const named = lacking.slice(0, LISTED_OF_A_KIND).map((load) => [' ', code(load.subject)]);
  const unserved = {
    kind: 'no worker',
    tone: 'bad',
    href,
    text: [
      h('b', null, counted(sum(lacking.map((load) => load.no_worker + load.waiting)), 'command')),
      ' for',
      named,
      lacking.length > named.length && ` and ${lacking.length - named.length} more`,
    ],
  };
  const behind = subjects
    .filter((load) => load.waiting > 0 && load.no_worker === 0)
    .sort((a, b) => b.waiting - a.waiting)
    .map((load) => ({
      kind: 'backlog',
      tone: 'warn',
      href,
      text: [
        h('b', null, counted(load.waiting, 'command')),
        ' waiting to be sent to ',
        code(load.subject),
      ],
    }));
  const pauses = (all_paused ? [''] : paused).map((type) => ({
    kind: 'paused',
    tone: 'warn',
    href: to('runs', { type, status: 'in_progress' }),
    text: [
      h('b', null, type || 'Everything'),
      ' sends no command until ',
      code(`engine-ctl resume ${type || '--all'}`),
    ],
  }));
  return [
    ...(lacking.length > 0 ? [unserved] : []),
    ...few(behind, href),
    ...few(pauses, to('runs')),
  ];
}

/** @param {Promise<EngineStatus>} engine */
export async function attention(engine) {
  const [status, { rows }, alerts] = await Promise.all([
    engine,
    ask('workflow.v1.stats.query', {
      status: ['failed', 'compensation_failed', 'queued'],
      group_by: ['type', 'status'],
      metrics: 'count',
    }),
    unless('unavailable', ask('alerts.v1.rules.list', { limit: 1000 })),
  ]);
  return () => {
    const concerns = [
      ...ofAlerts(alerts?.rules ?? []),
      ...ofRuns(rows, 'compensation_failed', 'not undone', 'whose undo gave up'),
      ...ofRuns(rows, 'failed', 'failed', 'to retry or repair'),
      ...ofDispatch(status),
      ...ofRuns(rows, 'queued', 'queued', 'behind a concurrency limit'),
    ];
    if (concerns.length === 0) {
      return h(
        'p.all-clear',
        null,
        badge('all clear', 'good'),
        `No failed run, missing worker, backlog or pause needs you.${alerts ? ' No alert fires.' : ''}`,
      );
    }
    return card(
      'Needs attention',
      'now, in all workflows',
      h(
        'ul.concerns',
        null,
        concerns.map(({ kind, tone, href, text }) =>
          h('li', { key: kind + href }, h('a', { href }, badge(kind, tone), h('span', null, text))),
        ),
      ),
    );
  };
}
