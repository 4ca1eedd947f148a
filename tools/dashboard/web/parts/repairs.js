// What an operator can do to a run in its present status.

import { ask } from '../api.js';
import { h } from '../dom.js';
import { withTyped } from '../json.js';
import { actionButton, field } from './dialog.js';

/** @import {Action} from './dialog.js' */

/** @param {string} name */
const jsonBox = (name) =>
  h('textarea', { name, rows: 4, spellcheck: 'false', placeholder: 'null' });
/** @param {string} name @param {string[]} values */
const oneOf = (name, values) =>
  h(
    'select',
    { name },
    [...new Set(values)].map((value) => h('option', null, value)),
  );

/** @param {Run} run @returns {Action} */
const retry = ({ instance_id, status, failed_step }) => ({
  verb: 'Retry',
  style: 'primary',
  title: `Retry ${instance_id}?`,
  consequence:
    status === 'failed'
      ? `It goes on from ${failed_step ?? 'where it stopped'}, with fresh attempts and deadlines. Steps that completed are not repeated.`
      : 'The compensations that gave up are sent again.',
  confirm: 'Retry the run',
  act: () => ask('workflow.v1.instances.retry', { instance_id }),
});

/** @param {Run} run @returns {Action} */
const cancel = ({ instance_id }) => ({
  verb: 'Cancel',
  style: 'danger',
  title: `Cancel ${instance_id}?`,
  consequence:
    'It stops, and each step that has a compensation and may have taken effect is undone. This cannot be taken back.',
  confirm: 'Cancel the run',
  act: () => ask('workflow.v1.instances.cancel', { instance_id }),
});

/** @param {Run} run @param {string[]} names @returns {Action} */
const signal = ({ instance_id }, names) => ({
  verb: 'Signal',
  title: `Signal ${instance_id}`,
  consequence:
    'The value becomes the result of the step that waits for it. Only the first signal of a name counts.',
  confirm: 'Send the signal',
  fields: [field('Signal', oneOf('name', names)), field('Value, as JSON', jsonBox('value'))],
  async act({ name, value }) {
    const { duplicate } = await ask(
      'workflow.v1.instances.signal',
      withTyped({ instance_id, name }, 'value', value),
    );
    if (duplicate) throw new Error(`The run already had the signal ${name}, and keeps that value.`);
  },
});

/** @param {Run} run @param {Step[]} steps @param {boolean} isUndoing @returns {Action} */
const resolve = ({ instance_id }, steps, isUndoing) => ({
  verb: 'Resolve',
  title: `Resolve a ${isUndoing ? 'compensation' : 'step'} of ${instance_id}`,
  consequence: isUndoing
    ? 'It counts as done, and its worker is not asked. Do this once the step has been undone some other way.'
    : 'It counts as completed, its worker is not asked, and the run goes on. Later steps read this result.',
  confirm: 'Resolve',
  fields: [
    field(
      'Step',
      oneOf(
        'step',
        steps.map(({ name }) => name),
      ),
    ),
    steps.some(({ items, index }) => items || typeof index === 'number') &&
      field(
        'Item, from 0; blank for the whole step',
        h('input', { name: 'index', type: 'number', min: 0 }),
      ),
    !isUndoing && field('Result, as JSON', jsonBox('result')),
    field(
      'Note for the history',
      h('input', { name: 'note', required: true, autocomplete: 'off' }),
    ),
  ],
  act: ({ step, index, note, result = '' }) =>
    ask(
      'workflow.v1.instances.resolve',
      withTyped({ instance_id, step, note, index: index ? Number(index) : null }, 'result', result),
    ),
});

/** @param {Step} step */
const isStuck = ({ status }) => status === 'in_progress' || status === 'failed';

/** @param {Run} run */
export function repairs(run) {
  const isForward = ['queued', 'in_progress', 'failed'].includes(run.status);
  const isUndoing = ['compensating', 'compensation_failed'].includes(run.status);
  const stuck = (isUndoing ? run.compensations : isForward ? run.steps : []).filter(isStuck);
  const awaited = run.steps.flatMap((step) =>
    step.wait && (isStuck(step) || step.status === 'pending') ? [step.wait] : [],
  );
  return [
    run.status.endsWith('failed') && actionButton(retry(run)),
    isForward && awaited.length > 0 && actionButton(signal(run, awaited)),
    stuck.length > 0 && actionButton(resolve(run, stuck, isUndoing)),
    (isForward || run.status === 'compensating') && actionButton(cancel(run)),
  ];
}
