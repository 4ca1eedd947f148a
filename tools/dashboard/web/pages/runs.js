// The search of runs.

import { go, here, to } from '../address.js';
import { ask } from '../api.js';
import { h } from '../dom.js';
import { clock, elapsed, words } from '../format.js';
import {
  badge,
  choice,
  code,
  empty,
  heading,
  labelChips,
  labelOf,
  labelText,
  link,
  onSubmit,
  pager,
  runLink,
  soft,
  table,
  time,
} from '../parts/widgets.js';
import { failureReasons, runStatuses } from '../vocabulary.js';

const PAGE_RUNS = 50;

/** The address has an instant, so that it means the same in any zone. @param {URLSearchParams} query @param {string} name @param {string} label */
function moment(query, name, label) {
  const ms = Date.parse(query.get(name) ?? '');
  /** A year that is half typed is not yet a filter. @param {{target: HTMLInputElement}} event */
  const onchange = ({ target }) =>
    target.validity.valid &&
    go(here({ [name]: target.value && new Date(target.value).toISOString() }));
  const value = ms ? clock(ms).slice(0, 16).replace(' ', 'T') : '';
  return h(
    'label',
    { key: name },
    soft(label),
    h('input', {
      type: 'datetime-local',
      min: '1970-01-01T00:00',
      max: '2200-01-01T00:00',
      class: value && 'chosen',
      value,
      onchange,
    }),
  );
}

/** A filter that a click removes. @param {string} text @param {Parameters<typeof here>[0]} without */
const chip = (text, without) =>
  h(
    'a.chip.chosen',
    { key: text, href: here(without), 'aria-label': `Remove ${text}` },
    `${text} ×`,
  );

/** @param {string[]} chosen @param {{name: string, values: string[]}[]} known */
function labelFilter(chosen, known) {
  const onsubmit = onSubmit(({ label }, form) => {
    form.reset();
    go(
      here({ label: [...chosen.filter((each) => labelOf(each)[0] !== labelOf(label)[0]), label] }),
    );
  });
  const options = known.flatMap(({ name, values }) =>
    values.map((value) => h('option', { value: labelText(name, value) })),
  );
  return [
    h(
      'form',
      { onsubmit },
      h('input', {
        name: 'label',
        list: 'labels',
        required: true,
        pattern: '.+=.*',
        title: 'NAME=VALUE',
        autocomplete: 'off',
        placeholder: 'label=value',
        'aria-label': 'Add a label',
      }),
      h('datalist', { id: 'labels' }, options),
    ),
    chosen.map((label) => chip(label, { label: chosen.filter((each) => each !== label) })),
  ];
}

/** @param {RunSummary} run */
const detail = (run) =>
  h(
    'div.clip',
    { title: run.error },
    run.failure_reason
      ? [
          words(run.failure_reason),
          run.failed_step && ` at ${run.failed_step}`,
          soft(`: ${run.error}`),
        ]
      : labelChips(run.labels),
  );

/** @param {boolean} isFiltered */
const nothingFound = (isFiltered) =>
  isFiltered
    ? empty(
        'No run matches',
        'A run must match every filter, and finished runs go after the retention.',
      )
    : empty(
        'No runs yet',
        'Start one with ',
        code('engine-ctl start TYPE'),
        '. A start that was published and did not run is among the ',
        link(to('refused'), 'refused messages'),
        '.',
      );

/**
 * A long search answers in short pages, which are joined here into a full one, unless the user
 * has gone elsewhere meanwhile.
 * @param {Record<string, unknown>} filter
 * @param {string | null} cursor
 */
async function search(filter, cursor) {
  const address = location.hash;
  const instances = [];
  do {
    /** @type {number} */
    const limit = PAGE_RUNS - instances.length;
    const page = await ask('workflow.v1.instances.list', { ...filter, limit, cursor });
    instances.push(...page.instances);
    cursor = page.cursor;
  } while (cursor && instances.length < PAGE_RUNS && location.hash === address);
  return { instances, cursor };
}

/** @type {Page} */
export async function runs(query) {
  const labels = query.getAll('label');
  const step = query.get('step');
  const byEnd = query.get('by') === 'ended_at';
  const filter = {
    ...Object.fromEntries(
      ['type', 'status', 'by', 'since', 'until'].map((name) => [name, query.get(name)]),
    ),
    failure_reason: query.get('reason'),
    failed_step: step,
    labels: Object.fromEntries(labels.map(labelOf)),
  };
  const [{ instances, cursor }, { definitions }, known] = await Promise.all([
    search(filter, query.get('cursor')),
    ask('workflow.v1.definitions.list', { limit: 1000 }),
    ask('workflow.v1.stats.labels'),
  ]);
  const isFiltered = String(query) !== '';
  return () => [
    heading(
      'Runs',
      isFiltered && link(to('runs'), 'Clear the filters'),
      link(to('refused'), 'Refused messages'),
    ),
    h(
      'div.filters',
      null,
      choice(
        'type',
        'Workflow',
        'All workflows',
        definitions.map(({ type }) => type),
      ),
      choice('status', 'Status', 'Any status', runStatuses, words),
      choice('reason', 'Failure reason', 'Any reason', failureReasons, words),
      choice('by', 'Time and order', 'Started', ['ended_at'], () => 'Ended'),
      moment(query, 'since', 'from'),
      moment(query, 'until', 'before'),
      labelFilter(labels, known.labels),
      step && chip(`failed at ${step}`, { step: null }),
    ),
    h(
      'section.card.holds',
      null,
      instances.length === 0
        ? nothingFound(isFiltered)
        : table(instances, (run) => run.instance_id, [
            ['Run', (run) => runLink(run.instance_id)],
            ['Status', (run) => badge(run.status)],
            ['Workflow', (run) => run.type],
            ['Failure or labels', detail, 'wide'],
            [byEnd ? 'Ended' : 'Started', (run) => time(byEnd ? run.ended_at : run.started_at)],
            ['Duration', (run) => elapsed(run.started_at, run.ended_at), 'number'],
          ]),
    ),
    pager(cursor),
  ];
}
