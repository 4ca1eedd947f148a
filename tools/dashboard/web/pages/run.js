// One run: why it is where it is, its timeline, its payloads and its history.

import { to } from '../address.js';
import { ask } from '../api.js';
import { h } from '../dom.js';
import { duration, elapsed, msOf, words } from '../format.js';
import { partsOf } from '../json.js';
import { repairs } from '../parts/repairs.js';
import { timeline, timelineKey } from '../parts/timeline.js';
import {
  badge,
  callout,
  card,
  code,
  facts,
  heading,
  labelChips,
  link,
  pager,
  payload,
  reportLink,
  runLink,
  soft,
  table,
  time,
  toneOf,
} from '../parts/widgets.js';

const PAGE_EVENTS = 500;

/** @param {Run} run */
const summary = (run) =>
  h(
    'section.card',
    null,
    facts({
      Workflow: [link(to('runs', { type: run.type }), run.type), soft(` version ${run.version}`)],
      Started: time(run.started_at),
      Ended: run.ended_at && time(run.ended_at),
      Duration: elapsed(run.started_at, run.ended_at),
      Reason:
        run.failure_reason &&
        link(to('runs', { type: run.type, reason: run.failure_reason }), words(run.failure_reason)),
      'Not undone': run.left_in_place.join(', '),
      Parent: run.parent && runLink(run.parent),
      Report: run.type === 'report_execution' && reportLink(run.instance_id),
      Priority: run.priority !== 0 && run.priority,
      'Correlation id': run.correlation_id && code(run.correlation_id),
      Labels: Object.keys(run.labels).length > 0 && labelChips(run.labels),
    }),
  );

/** @param {Run} run @param {RunEvent[]} history */
const events = (run, history) =>
  table(history, (_, i) => i, [
    ['At', (event) => time(event.at)],
    ['After', (event) => soft(duration(1e6 * (msOf(event.at) - msOf(run.started_at)))), 'number'],
    ['Event', (event) => badge(event.event)],
    [
      'Step',
      (event) => [
        event.compensation && soft('undo '),
        event.step,
        event.index !== null && ` [${event.index}]`,
      ],
    ],
    ['Message', (event) => event.message, 'wide'],
    ['Worker', (event) => soft(event.worker)],
  ]);

/** @type {Page} */
export async function run(query) {
  const instance_id = query.get('id');
  const [{ instance, json }, { why }, { history, cursor }] = await Promise.all([
    ask('workflow.v1.instances.get', { instance_id }),
    ask('workflow.v1.instances.why', { instance_id }),
    ask('workflow.v1.instances.history', {
      instance_id,
      limit: PAGE_EVENTS,
      cursor: query.get('cursor'),
    }),
  ]);
  const parts = partsOf(partsOf(json).get('instance'));
  const isWhole = !cursor && !query.has('cursor');
  const nowMs = Date.now();
  return () => [
    heading(
      instance.instance_id,
      [badge(instance.status), instance.paused && badge('paused')],
      repairs(instance),
    ),
    instance.status !== 'completed' && callout(toneOf(instance.status), why),
    summary(instance),
    card('Timeline', timelineKey(), timeline(instance, parts, history, isWhole, nowMs)),
    h(
      'div.grid.two',
      null,
      card('Request', null, payload(parts.get('request'))),
      instance.status.startsWith('completed') && card('Result', null, payload(parts.get('result'))),
    ),
    card('History', null, events(instance, history)),
    pager(cursor),
  ];
}
