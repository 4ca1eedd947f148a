// One instance of a report: its results, and where they came from.

import { go, here, to } from '../address.js';
import { ask, download } from '../api.js';
import { h } from '../dom.js';
import { NOTHING, counted, elapsed, number, words } from '../format.js';
import { partsOf } from '../json.js';
import { live } from '../live.js';
import { actionButton, field } from '../parts/dialog.js';
import {
  badge,
  callout,
  card,
  code,
  facts,
  heading,
  link,
  pager,
  payload,
  reportLink,
  soft,
  table,
  time,
  toneOf,
} from '../parts/widgets.js';
import { standing } from './reports.js';

const PAGE_ROWS = 100;

/** @type {{id: string, format: string, fault?: string} | null} The download that is being made, or that failed. */
let saving = null;

/** @param {string} id @param {string} label @param {string} format @param {string} [table] */
function downloadButton(id, label, format, table) {
  const isBusy = saving?.id === id && saving.format === format && !saving.fault;
  const onclick = async () => {
    if (isBusy) return;
    saving = { id, format };
    live.redraw();
    saving = await download({ report_instance_id: id, format, table }).then(
      () => null,
      (error) => ({ id, format, fault: error.message }),
    );
    live.redraw();
  };
  return h('button', { onclick }, isBusy ? 'Making it…' : `↓ ${label}`);
}

/** @param {ReportInstance} instance */
function action({ report_instance_id, definition, as_of, ended_at }) {
  if (!ended_at) {
    return actionButton({
      verb: 'Cancel',
      style: 'danger',
      title: `Cancel ${definition} as of ${as_of}?`,
      consequence: 'Its run and its app are stopped.',
      confirm: 'Cancel the report',
      act: () => ask('reporting.v1.ops.cancel_report_instance', { report_instance_id }),
    });
  }
  // One key for one dialog, so that confirming again after a timeout makes no second instance.
  const idempotency_key = `dashboard-${crypto.getRandomValues(new Uint32Array(3)).join('')}`;
  return actionButton({
    verb: 'Rerun',
    title: `Rerun ${definition} as of ${as_of}?`,
    confirm: 'Rerun the report',
    consequence:
      'A new instance has the same date and parameters. If it completes, it supersedes this one and is delivered.',
    fields: [
      field(
        'Inputs',
        h(
          'select',
          { name: 'inputs' },
          h('option', { value: '' }, 'The files as they are now'),
          h('option', { value: 'same' }, 'Those that this instance read'),
        ),
      ),
      field(
        'Definition',
        h(
          'select',
          { name: 'version' },
          h('option', { value: '' }, 'The newest version'),
          h('option', { value: 'same' }, 'This instance’s version'),
        ),
      ),
    ],
    async act({ inputs, version }) {
      const made = await ask('reporting.v1.ops.rerun_report_instance', {
        report_instance_id,
        idempotency_key,
        same_inputs: !!inputs,
        same_version: !!version,
      });
      go(to('report', { id: made.report_instance_id }));
    },
  });
}

/** Numbers keep the digits that they were stored with. @param {ReportInstance} instance @param {URLSearchParams} query */
async function results({ report_instance_id: id, tables }, query) {
  const chosen = query.get('table') ?? tables[0].name;
  const { columns, rows, cursor, json } = await ask('reporting.v1.results.get', {
    report_instance_id: id,
    table: chosen,
    limit: PAGE_ROWS,
    cursor: query.get('cursor'),
  });
  const written = [...partsOf(partsOf(json).get('rows')).values()].map((row) => partsOf(row));
  const tabs = tables.map(({ name, rows }) =>
    h(
      'a',
      { href: here({ table: name }), 'aria-current': name === chosen && 'true' },
      name,
      soft(` ${number(rows)}`),
    ),
  );
  const grid = table(
    rows,
    (_, i) => i,
    columns.map((name, c) => [
      name,
      (row, r) =>
        row[c] === null ? soft(NOTHING) : typeof row[c] === 'number' ? written[r].get(c) : row[c],
      rows.some((row) => typeof row[c] === 'number') ? 'number' : undefined,
    ]),
  );
  return () =>
    card(
      'Results',
      [
        downloadButton(id, 'Web page', 'html'),
        downloadButton(id, 'Excel', 'xlsx'),
        downloadButton(id, 'JSON', 'json'),
        downloadButton(id, 'This table as CSV', 'csv', chosen),
      ],
      saving?.id === id && saving.fault && callout('bad', `The download failed: ${saving.fault}`),
      h('nav.tabs', { 'aria-label': 'Tables' }, tabs),
      h('div.results', { tabindex: 0 }, grid),
      pager(cursor),
    );
}

/** @param {ReportInstance} instance @param {Map<string | number, string>} parameters as written */
const summary = (instance, parameters) =>
  h(
    'section.card',
    null,
    facts({
      Report: [
        link(to('reports', { definition: instance.definition }), instance.definition),
        soft(` version ${instance.version}`),
      ],
      Triggered: time(instance.created_at),
      Duration: elapsed(instance.started_at, instance.ended_at),
      Steps: instance.instance_id && link(to('run', { id: instance.instance_id }), 'See its run'),
      'Rerun of': instance.rerun_of && reportLink(instance.rerun_of),
      Substituted: instance.substituted.map(words).join(', '),
      Parameters:
        parameters.size > 0 &&
        [...parameters].map(([name, value]) =>
          h(
            'span.chip',
            { class: instance.overridden.includes(String(name)) && 'chosen' },
            soft(`${name} `),
            value,
          ),
        ),
      Instance: code(instance.report_instance_id),
      'Trigger’s key': instance.trigger_run && code(instance.trigger_run),
    }),
  );

/** @param {ReportInstance} instance */
const provenance = ({ inputs, reused, deliveries }) => [
  inputs.length > 0 &&
    card(
      'Inputs',
      'as they were read',
      table(inputs, (_, i) => i, [
        ['Source', (input) => input.source],
        [
          'From',
          (input) =>
            input.report_instance_id
              ? link(
                  to('report', { id: input.report_instance_id, table: input.table }),
                  `${input.report} › ${input.table}`,
                )
              : input.file,
          'wide',
        ],
        ['Rows', (input) => (input.rows === undefined ? NOTHING : number(input.rows)), 'number'],
        [
          'Size',
          (input) => (input.bytes === undefined ? NOTHING : counted(input.bytes, 'byte')),
          'number',
        ],
        ['SHA-256', (input) => soft(code(input.sha256))],
      ]),
    ),
  reused.length > 0 &&
    card(
      'Reused',
      'from earlier instances with the same input',
      table(reused, (_, i) => i, [
        ['Work', (each) => each.work],
        ['Done by', (each) => reportLink(each.report_instance_id), 'wide'],
      ]),
    ),
  deliveries.length > 0 &&
    card(
      'Deliveries',
      null,
      table(deliveries, (each) => each.delivery_id, [
        ['State', (each) => badge(each.state)],
        ['Folder', (each) => each.folder ?? NOTHING],
        ['Subject', (each) => each.subject ?? NOTHING],
        ['', (each) => each.cause, 'wide'],
      ]),
    ),
];

/** @type {Page} */
export async function report(query) {
  const { instance, json } = await ask('reporting.v1.instances.get', {
    report_instance_id: query.get('id'),
  });
  const [definition, tables] = await Promise.all([
    ask('reporting.v1.definitions.get', { name: instance.definition, version: instance.version }),
    instance.tables.length > 0 ? results(instance, query) : () => null,
  ]);
  const parameters = partsOf(partsOf(partsOf(json).get('instance')).get('parameters'));
  const { failure, superseded_by } = instance;
  return () => [
    heading(
      [instance.definition, soft(` as of ${instance.as_of}`)],
      [badge(instance.state), standing(instance)],
      action(instance),
    ),
    failure &&
      callout(
        toneOf(instance.state),
        h('b', null, words(failure.reason), failure.step && ` at ${failure.step}`, ': '),
        failure.message,
      ),
    superseded_by &&
      callout(
        'warn',
        'These numbers have been replaced by those of ',
        reportLink(superseded_by),
        '.',
      ),
    instance.warnings.map(({ step, message }) =>
      callout('warn', h('b', null, `${step}: `), message),
    ),
    summary(instance, parameters),
    tables(),
    provenance(instance),
    card(
      'Definition',
      `version ${instance.version}`,
      payload(partsOf(definition.json).get('definition')),
    ),
  ];
}
