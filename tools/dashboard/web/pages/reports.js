// The instances of reports.

import { go, here, to } from '../address.js';
import { ask } from '../api.js';
import { h } from '../dom.js';
import { elapsed, words } from '../format.js';
import {
  badge,
  card,
  choice,
  code,
  empty,
  heading,
  link,
  pager,
  reportLink,
  soft,
  table,
  time,
} from '../parts/widgets.js';
import { reportStates } from '../vocabulary.js';

/** Whether its numbers are the ones that count. @param {ReportSummary} instance */
export const standing = (instance) => [
  instance.overridden.length > 0
    ? h('span.chip', null, `other ${instance.overridden.join(', ')}`)
    : instance.current && h('span.chip', null, 'current'),
  instance.superseded_by && h('span.chip', null, 'superseded'),
  instance.rerun_of && h('span.chip', null, 'rerun'),
];

/** @param {ReportDefinition[]} definitions */
const catalogue = (definitions) =>
  definitions.length > 0 &&
  card(
    'Definitions',
    null,
    table(definitions, (each) => each.name, [
      ['Report', ({ name }) => link(to('reports', { definition: name }), name)],
      [
        'Schedule',
        ({ name, schedule }) =>
          schedule
            ? [
                link(to('schedule', { name: `report:${name}` }), code(schedule.cron)),
                soft(schedule.time_zone && ` · ${schedule.time_zone}`),
              ]
            : soft('on request'),
        'wide',
      ],
      ['While one is open', (each) => each.concurrency_policy],
      ['Version', (each) => each.version, 'number'],
      ['Stored', (each) => time(each.stored_at)],
    ]),
  );

/** @type {Page} */
export async function reports(query) {
  const [{ definitions }, { instances, cursor }] = await Promise.all([
    ask('reporting.v1.definitions.list', { limit: 1000 }),
    ask('reporting.v1.instances.list', {
      ...Object.fromEntries(
        ['definition', 'state', 'as_of', 'cursor'].map((name) => [name, query.get(name)]),
      ),
      current: query.has('current') || null,
      limit: 50,
    }),
  ]);
  const isFiltered = String(query) !== '';
  /** @param {{target: HTMLInputElement}} event */
  const onchange = ({ target }) => target.validity.valid && go(here({ as_of: target.value }));
  return () => [
    heading('Reports', isFiltered && link(to('reports'), 'Clear the filters')),
    h(
      'div.filters',
      null,
      choice(
        'definition',
        'Report',
        'All reports',
        definitions.map(({ name }) => name),
      ),
      choice('state', 'State', 'Any state', reportStates, words),
      choice('current', 'Standing', 'All instances', ['only'], () => 'Current only'),
      h(
        'label',
        null,
        soft('as of'),
        h('input', {
          type: 'date',
          min: '1900-01-01',
          max: '2200-01-01',
          value: query.get('as_of'),
          onchange,
        }),
      ),
    ),
    h(
      'section.card.holds',
      null,
      instances.length > 0
        ? table(instances, (each) => each.report_instance_id, [
            [
              'Report',
              (each) => link(to('report', { id: each.report_instance_id }), each.definition),
            ],
            ['As of', (each) => each.as_of],
            ['State', (each) => badge(each.state)],
            [
              '',
              (each) =>
                h(
                  'div.clip',
                  { title: each.failure?.message },
                  standing(each),
                  soft(each.failure?.message),
                ),
              'wide',
            ],
            ['Instance', (each) => reportLink(each.report_instance_id)],
            ['Triggered', (each) => time(each.created_at)],
            ['Duration', (each) => elapsed(each.started_at, each.ended_at), 'number'],
          ])
        : isFiltered
          ? empty('No instance matches', 'An instance must match every filter.')
          : empty(
              'No report has run yet',
              'Run one with ',
              code('engine-ctl report run FILE --wait'),
              '.',
            ),
    ),
    pager(cursor),
    catalogue(definitions.filter(({ name }) => name === (query.get('definition') ?? name))),
  ];
}
