// How the engine does over a window. Every number comes from the rollups.

import { here, to } from '../address.js';
import { ask, unless } from '../api.js';
import { h } from '../dom.js';
import {
  HOUR_MS,
  MINUTE_MS,
  NOTHING,
  compact,
  duration,
  msOf,
  number,
  percent,
  words,
} from '../format.js';
import { sum, totalNs } from '../histogram.js';
import { attention } from '../parts/attention.js';
import { barChart, lineChart, meter } from '../parts/chart.js';
import { card, choice, code, empty, heading, link, soft, table, toneOf } from '../parts/widgets.js';
import { failureReasons, runStatuses } from '../vocabulary.js';

/** @import {Period, Series} from '../parts/chart.js' */
/** @typedef {(filter: Record<string, string | null>, sinceMs?: number, untilMs?: number) => string} RunsLink */

const AN_HOUR = { everyMs: MINUTE_MS, buckets: 60, stride: 15 };
const WINDOWS = new Map([
  ['15m', { everyMs: MINUTE_MS, buckets: 15, stride: 5 }],
  ['1h', AN_HOUR],
  ['6h', { everyMs: 5 * MINUTE_MS, buckets: 72, stride: 24 }],
  ['24h', { everyMs: HOUR_MS, buckets: 24, stride: 6 }],
  ['7d', { everyMs: 3 * HOUR_MS, buckets: 56, stride: 16 }],
  ['30d', { everyMs: 12 * HOUR_MS, buckets: 60, stride: 14 }],
]);
const ENDS = runStatuses.slice(runStatuses.indexOf('completed'));
const ROWS_LISTED = 8;
const WORKFLOWS_WITH_STEPS = 5;

/** @param {number} ms */
const instant = (ms) => new Date(ms).toISOString();

/** It begins on the edge of a bucket, so that no run need be read. @param {string} name @returns {Period} */
function periodOf(name) {
  const { everyMs, buckets, stride } = WINDOWS.get(name) ?? AN_HOUR;
  return {
    everyMs,
    buckets,
    stride,
    sinceMs: (Math.floor(Date.now() / everyMs) - buckets + 1) * everyMs,
  };
}

/** @param {Period} period @param {StatsRow[]} rows @param {'count' | 'p50_ns' | 'p95_ns' | 'p99_ns'} metric */
function byBucket({ sinceMs, everyMs, buckets }, rows, metric) {
  /** @type {(number | null)[]} */
  const values = Array(buckets).fill(null);
  for (const row of rows) {
    const i = (msOf(row.at) - sinceMs) / everyMs;
    if (i < buckets && row[metric] !== null) values[i] = (values[i] ?? 0) + row[metric];
  }
  return values;
}

/** @param {Series} series */
const hasValues = ({ values }) => values.some(Boolean);
/** @param {string | null} reason */
const toneOfReason = (reason) =>
  reason === 'cancelled' ? 'idle' : `series-${failureReasons.indexOf(reason ?? '')}`;

/** @param {Period} period @param {StatsRow[]} outcomes @param {StatsRow[]} latencies @param {RunsLink} runsLink */
function charts(period, outcomes, latencies, runsLink) {
  /** @type {(sinceMs: number, untilMs: number) => string} */
  const linkTo = (sinceMs, untilMs) => runsLink({}, sinceMs, untilMs);
  /** @param {'status' | 'failure_reason'} dimension @param {string[]} values @param {(value: string) => string} tone */
  const stacked = (dimension, values, tone) =>
    values
      .map((value) => ({
        name: words(value),
        tone: tone(value),
        values: byBucket(
          period,
          outcomes.filter((row) => row[dimension] === value),
          'count',
        ),
      }))
      .filter(hasValues);
  const ends = stacked('status', ENDS, (status) =>
    status === 'compensation_failed' ? 'grave' : toneOf(status),
  );
  const failures = stacked('failure_reason', failureReasons, toneOfReason);
  const percentiles = /** @type {const} */ (['p50_ns', 'p95_ns', 'p99_ns']).map((metric) => ({
    name: metric.slice(0, 3),
    tone: metric.slice(0, 3),
    values: byBucket(period, latencies, metric),
  }));
  const each = `runs per ${duration(period.everyMs * 1e6)}`;
  const none = empty('No run ended', 'Try a longer window.');
  return h(
    'div.grid.three',
    null,
    card(
      'Throughput',
      each,
      ends.length ? barChart({ period, series: ends, format: number, linkTo }) : none,
    ),
    card(
      'Failures by reason',
      each,
      failures.length
        ? barChart({ period, series: failures, format: number, linkTo })
        : empty('No failures', 'in this window.'),
    ),
    card(
      'Latency',
      'from start to end, on a log scale',
      ends.length ? lineChart({ period, series: percentiles, format: duration, linkTo }) : none,
    ),
  );
}

/** @param {Period} period @param {Metrics} total @param {EngineStatus} status */
function tiles(period, total, status) {
  const perMinute = (total.count * MINUTE_MS) / (Date.now() - period.sinceMs);
  const all = [
    [
      'Runs ended',
      number(total.count),
      perMinute < 1
        ? `${compact(60 * perMinute)} an hour on average`
        : `${compact(perMinute)} a minute on average`,
    ],
    ['Failure rate', percent(total.failure_rate), `${number(total.failed)} failed or cancelled`],
    ['Median duration', duration(total.p50_ns), `p99 ${duration(total.p99_ns)}`],
    ['Retries', number(total.retries), `${number(total.warned)} ended with warnings`],
    [
      'Open now',
      number(status.open_runs),
      `${number(status.queued_runs)} queued, in all workflows`,
    ],
  ];
  return h(
    'dl.tiles',
    null,
    all.map(([name, value, note]) =>
      h('div', null, h('dt', null, name), h('dd', null, value), h('dd.soft', null, note)),
    ),
  );
}

/** @param {StatsRow[]} rows @param {RunsLink} runsLink */
function causes(rows, runsLink) {
  return card(
    'What broke',
    rows.length > ROWS_LISTED && `the top ${ROWS_LISTED} of ${rows.length} causes`,
    rows.length === 0
      ? empty('Nothing', 'No run failed in this window.')
      : table(
          rows.slice(0, ROWS_LISTED),
          (row) => `${row.type} ${row.failed_step} ${row.failure_reason}`,
          [
            [
              'Workflow and step',
              (row) =>
                link(
                  runsLink({ type: row.type, reason: row.failure_reason, step: row.failed_step }),
                  row.type,
                  row.failed_step && [soft(' › '), row.failed_step],
                ),
            ],
            [
              'Reason',
              (row) => [
                h('i.swatch', { class: toneOfReason(row.failure_reason) }),
                words(row.failure_reason ?? ''),
              ],
            ],
            [
              '',
              (row) => meter(row.count / rows[0].count, toneOfReason(row.failure_reason)),
              'wide',
            ],
            ['Runs', (row) => number(row.count), 'number'],
          ],
        ),
  );
}

/** @param {StatsRow[]} rows */
function workflows(rows) {
  return card(
    'Workflows',
    rows.length > ROWS_LISTED && `the busiest ${ROWS_LISTED} of ${rows.length}`,
    table(rows.slice(0, ROWS_LISTED), (row) => row.type, [
      ['Type', (row) => link(here({ type: row.type }), row.type)],
      ['', (row) => meter(row.count / rows[0].count, 'busy'), 'wide'],
      ['Ended', (row) => number(row.count), 'number'],
      ['Failed', (row) => (row.failed ? percent(row.failure_rate) : soft(NOTHING)), 'number'],
      ['p50', (row) => duration(row.p50_ns), 'number'],
      ['p99', (row) => duration(row.p99_ns), 'number'],
    ]),
  );
}

/** @param {StatsRow[]} rows @param {string[]} types the busiest first */
function steps(rows, types) {
  const listed = types.slice(0, WORKFLOWS_WITH_STEPS).flatMap((type) => {
    const own = rows
      .filter((row) => row.type === type)
      .map((row) => ({ ...row, ns: totalNs(row.duration_histogram) }));
    const whole = sum(own.map(({ ns }) => ns)) || 1;
    return own
      .sort((a, b) => b.ns - a.ns)
      .slice(0, types.length > 1 ? 3 : 100)
      .map((row, rank) => ({ ...row, rank, share: row.ns / whole }));
  });
  return (
    listed.length > 0 &&
    card(
      'Where the time goes',
      types.length > 1 &&
        'the top three steps of the busiest workflows; choose one to see all of its steps',
      table(listed, (row) => `${row.type} ${row.step} ${row.kind}`, [
        ['Workflow', (row) => row.rank === 0 && link(here({ type: row.type }), row.type)],
        ['Step', (row) => [row.step, row.kind !== 'command' && soft(` ${row.kind}`)]],
        [
          'Share of its workflow’s step time',
          (row) => meter(row.share, row.kind === 'compensation' ? 'undo' : 'p95'),
          'wide',
        ],
        ['', (row) => percent(row.share), 'number'],
        ['Count', (row) => number(row.count), 'number'],
        ['Retries', (row) => number(row.retries), 'number'],
        ['Failed', (row) => number(row.failed), 'number'],
        ['p50', (row) => duration(row.p50_ns), 'number'],
        ['p99', (row) => duration(row.p99_ns), 'number'],
      ]),
    )
  );
}

/** @type {Page} */
export async function overview(query) {
  const asked = query.get('window') ?? '';
  const window = WINDOWS.has(asked) ? asked : '1h';
  const period = periodOf(window);
  const type = query.get('type');
  const every = `${period.everyMs}ms`;
  /** @param {object} question */
  const stats = (question) =>
    ask('workflow.v1.stats.query', {
      since: instant(period.sinceMs),
      type,
      status: ENDS,
      ...question,
    });
  const engine = ask('workflow.v1.status');
  const [status, concerns, { definitions }, outcomes, latencies, byCause, byType, byStep] =
    await Promise.all([
      engine,
      attention(engine),
      ask('workflow.v1.definitions.list', { limit: 1000 }),
      stats({ every, group_by: ['status', 'failure_reason'], metrics: 'count' }),
      stats({ every }),
      stats({
        group_by: ['type', 'failed_step', 'failure_reason'],
        failure_reason: failureReasons,
        metrics: 'count',
      }),
      stats({ group_by: 'type' }),
      unless(
        'too_large',
        stats({
          of: 'steps',
          status: ['completed', 'completed_with_warnings', 'failed'],
          group_by: ['type', 'step'],
          kind: ['command', 'sleep', 'wait', 'workflow', 'compensation'],
          metrics: ['count', 'failed', 'retries', 'p50_ns', 'p99_ns', 'duration_histogram'],
        }),
      ),
    ]);
  /** @type {RunsLink} */
  const runsLink = (filter, sinceMs = period.sinceMs, untilMs) =>
    to('runs', {
      type,
      ...filter,
      by: 'ended_at',
      since: instant(sinceMs),
      until: untilMs ? instant(untilMs) : null,
    });
  const windows = [...WINDOWS.keys()].map((name) =>
    h('a', { href: here({ window: name }), 'aria-current': name === window && 'true' }, name),
  );
  return () => [
    heading('Overview', null, [
      choice(
        'type',
        'Workflow',
        'All workflows',
        definitions.map((each) => each.type),
      ),
      h('nav.segments', { 'aria-label': 'Window' }, windows),
    ]),
    concerns(),
    tiles(period, latencies.total, status),
    byType.rows.length === 0
      ? h(
          'section.card',
          null,
          empty(
            `No run has ended in the last ${window}`,
            'Choose a longer window, or store a workflow with ',
            code('engine-ctl define FILE'),
            ' and run it with ',
            code('engine-ctl start TYPE'),
            '.',
          ),
        )
      : [
          charts(period, outcomes.rows, latencies.rows, runsLink),
          h('div.grid.two', null, causes(byCause.rows, runsLink), workflows(byType.rows)),
          byStep
            ? steps(
                byStep.rows,
                byType.rows.map((row) => row.type),
              )
            : card('Where the time goes', null, empty('Too many steps', 'Choose one workflow.')),
        ],
  ];
}
