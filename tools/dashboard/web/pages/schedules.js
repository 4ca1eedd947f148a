// The scheduler's jobs, and the history of one.

import { to } from '../address.js';
import { ask } from '../api.js';
import { h } from '../dom.js';
import { NOTHING, counted, words } from '../format.js';
import { partsOf } from '../json.js';
import { actionButton } from '../parts/dialog.js';
import {
  ago,
  badge,
  callout,
  card,
  code,
  empty,
  facts,
  heading,
  link,
  pager,
  payload,
  reportLink,
  runLink,
  soft,
  table,
  time,
} from '../parts/widgets.js';

/** @param {Job} job */
const stateOf = (job) => badge(job.paused_at ? 'paused' : job.warning ? 'warning' : 'active');

/** The answer may be any receiver's, with any members. @param {Firing | null} firing */
function madeBy(firing) {
  const { report_instance_id: report, instance_id: run } = firing?.answer ?? {};
  return typeof report === 'string' ? reportLink(report) : typeof run === 'string' && runLink(run);
}

/** @param {Job} job */
const toggle = ({ name, paused_at }) =>
  actionButton(
    paused_at
      ? {
          verb: 'Resume',
          title: `Resume ${name}?`,
          consequence: 'What fell due during the pause is passed over.',
          confirm: 'Resume the schedule',
          act: () => ask('scheduler.v1.jobs.resume', { name }),
        }
      : {
          verb: 'Pause',
          title: `Pause ${name}?`,
          consequence: 'It makes no new firings, and does not make them up when it is resumed.',
          confirm: 'Pause the schedule',
          act: () => ask('scheduler.v1.jobs.pause', { name }),
        },
  );

/** @type {Page} */
export async function schedules(query) {
  const { jobs, cursor } = await ask('scheduler.v1.jobs.list', { cursor: query.get('cursor') });
  return () => [
    heading('Schedules'),
    h(
      'section.card',
      null,
      jobs.length === 0
        ? empty(
            'Nothing is scheduled',
            'Add a job with ',
            code("engine-ctl schedule add JOB '0 7 * * *' --workflow TYPE"),
            ', or give a report a schedule.',
          )
        : table(jobs, (job) => job.name, [
            ['Job', (job) => link(to('schedule', { name: job.name }), job.name)],
            ['State', stateOf],
            ['Cron', (job) => [code(job.cron), soft(` · ${job.time_zone}`)]],
            ['', (job) => h('span.warn', null, job.warning), 'wide'],
            ['Next', (job) => ago(job.next_at)],
            ['Last', (job) => ago(job.last_firing?.scheduled_at ?? null)],
            [
              'Its firing',
              ({ last_firing }) =>
                last_firing && [badge(last_firing.state), ' ', madeBy(last_firing)],
            ],
          ]),
    ),
    pager(cursor),
  ];
}

/** @type {Page} */
export async function schedule(query) {
  const name = query.get('name');
  const [{ job, json }, { history, cursor }] = await Promise.all([
    ask('scheduler.v1.jobs.get', { name }),
    ask('scheduler.v1.jobs.history', { name, limit: 50, cursor: query.get('cursor') }),
  ]);
  return () => [
    heading(job.name, stateOf(job), toggle(job)),
    job.warning && callout('warn', job.warning),
    h(
      'section.card',
      null,
      facts({
        Cron: code(job.cron),
        'Time zone': job.time_zone,
        'Next firing': job.next_at ? [time(job.next_at), soft(' · ', ago(job.next_at))] : NOTHING,
        'Catches up on': job.catch_up,
        Calendars: job.calendars?.join(', '),
        Subject: code(job.subject),
        Unanswered: job.unanswered > 0 && counted(job.unanswered, 'firing'),
      }),
    ),
    card(
      'History',
      'the last recorded first',
      history.length === 0
        ? empty(
            'It has not fired yet',
            code('engine-ctl schedule backfill'),
            ' fires it for the past.',
          )
        : table(history, (entry) => `${entry.scheduled_at} ${entry.state}`, [
            [
              'Scheduled for',
              (entry) => [
                time(entry.scheduled_at),
                entry.count > 1 && [' to ', time(entry.last_scheduled_at)],
              ],
            ],
            ['As of', (entry) => entry.as_of],
            ['State', (entry) => badge(entry.state)],
            ['Made', madeBy],
            [
              'Remark',
              (entry) =>
                [
                  entry.count > 1 && counted(entry.count, 'firing'),
                  entry.reason && words(entry.reason),
                  entry.note,
                  entry.message,
                ]
                  .filter(Boolean)
                  .join(' · '),
              'wide',
            ],
          ]),
    ),
    pager(cursor),
    card('Body', null, payload(partsOf(partsOf(json).get('job')).get('body'))),
  ];
}
