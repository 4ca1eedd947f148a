// The subjects that have work, and who has been answering.

import { ask } from '../api.js';
import { NOTHING, duration, number } from '../format.js';
import { quantileNs } from '../histogram.js';
import { ago, badge, card, code, empty, heading, pager, soft, table } from '../parts/widgets.js';

/** @type {Page} */
export async function workers(query) {
  const [{ subjects, rates }, { workers, cursor }] = await Promise.all([
    ask('workflow.v1.status'),
    ask('workflow.v1.workers.list', { cursor: query.get('cursor') }),
  ]);
  const idle = Object.keys(rates)
    .filter((subject) => !subjects.some((load) => load.subject === subject))
    .map((subject) => ({ subject, unanswered: 0, waiting: 0, no_worker: 0 }));
  const loads = [...subjects, ...idle].sort((a, b) => a.subject.localeCompare(b.subject));
  const rateOf = new Map(Object.entries(rates));
  return () => [
    heading('Workers'),
    card(
      'Subjects',
      'with commands open now, or a rate',
      loads.length === 0
        ? empty('No command is open', 'A subject shows here while steps wait for its workers.')
        : table(loads, (load) => load.subject, [
            [
              'Subject',
              (load) => [code(load.subject), ' ', load.no_worker > 0 && badge('no_worker')],
              'wide',
            ],
            ['Rate', (load) => rateOf.get(load.subject) ?? soft(NOTHING), 'number'],
            ['Unanswered', (load) => number(load.unanswered), 'number'],
            ['Waiting to be sent', (load) => number(load.waiting), 'number'],
            ['Found no worker', (load) => number(load.no_worker), 'number'],
          ]),
    ),
    card(
      'Answers',
      'since the engine started',
      workers.length === 0
        ? empty(
            'No worker has answered yet',
            'Any NATS responder is a worker, and ',
            code('engine-ctl worker'),
            ' makes one of a program.',
          )
        : table(workers, (each) => `${each.subject} ${each.worker}`, [
            ['Subject', (each) => code(each.subject)],
            ['Worker', (each) => each.worker ?? soft('unnamed'), 'wide'],
            ['Completed', (each) => number(each.completed), 'number'],
            ['Warned', (each) => number(each.warned), 'number'],
            ['Failed', (each) => number(each.failed), 'number'],
            ['Busy', (each) => number(each.busy), 'number'],
            ['p50', (each) => duration(quantileNs(each.duration_histogram, 0.5)), 'number'],
            ['p99', (each) => duration(quantileNs(each.duration_histogram, 0.99)), 'number'],
            ['Last heard', (each) => ago(each.last_heard_at), 'number'],
          ]),
    ),
    pager(cursor),
  ];
}
