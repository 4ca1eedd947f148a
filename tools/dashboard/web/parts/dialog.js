// Actions, each behind a question. A dialog is outside the page, so updates leave it alone.

import { draw, h } from '../dom.js';
import { refresh } from '../live.js';
import { onSubmit } from './widgets.js';

/**
 * @typedef {object} Action
 * @property {string} verb on the button that opens it
 * @property {string} title
 * @property {string} consequence
 * @property {string} confirm on the button that does it
 * @property {'primary' | 'danger'} [style]
 * @property {Child} [fields]
 * @property {(values: Texts) => Promise<unknown>} act what it throws is shown, and nothing typed is lost
 */

/** @param {Action} action */
function confirm(action) {
  const dialog = document.body.appendChild(document.createElement('dialog'));
  const onsubmit = onSubmit(async (values) => {
    show(true);
    try {
      await action.act(values);
      dialog.close();
    } catch (error) {
      show(false, /** @type {Error} */ (error).message);
    }
    refresh();
  });
  /** @param {boolean} isActing @param {string} [fault] */
  const show = (isActing, fault) =>
    draw(
      dialog,
      h(
        'form',
        { onsubmit },
        h('h2', null, action.title),
        h('p', null, action.consequence),
        action.fields,
        h('p.bad', { role: 'alert' }, fault),
        h(
          'footer',
          null,
          h('button', { type: 'button', onclick: () => dialog.close() }, 'Back'),
          h('button', { class: action.style ?? 'primary', disabled: isActing }, action.confirm),
        ),
      ),
    );
  show(false);
  dialog.ariaLabel = action.title;
  dialog.onclose = () => dialog.remove();
  dialog.showModal();
}

/** @param {Action} action */
export const actionButton = (action) =>
  h(
    'button',
    {
      key: action.verb,
      class: action.style === 'primary' && 'primary',
      onclick: () => confirm(action),
    },
    action.verb,
  );

/** @param {string} label @param {Sketch} control */
export const field = (label, control) => h('label.field', null, h('span', null, label), control);
