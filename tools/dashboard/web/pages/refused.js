// Published messages that the engine turned away, whose senders heard nothing of it.

import { ask } from '../api.js';
import { h } from '../dom.js';
import { badge, code, empty, heading, pager, table, time } from '../parts/widgets.js';

const BODY_LENGTH_MAX = 300;

/** @type {Page} */
export async function refused(query) {
  const { refused, cursor } = await ask('workflow.v1.refused.list', {
    limit: 50,
    cursor: query.get('cursor'),
  });
  return () => [
    heading('Refused messages'),
    h(
      'section.card.holds',
      null,
      refused.length === 0
        ? empty(
            'Nothing was refused',
            'A published start or answer that the engine cannot take is kept here, with the cause.',
          )
        : table(refused, (each) => each.at, [
            ['When', (each) => time(each.at)],
            ['Subject', (each) => code(each.subject)],
            ['Code', (each) => badge(each.code, 'bad')],
            [
              'Cause and body',
              ({ message, body }) => [
                message,
                h(
                  'div.soft',
                  null,
                  code(body.slice(0, BODY_LENGTH_MAX), body.length > BODY_LENGTH_MAX && '…'),
                ),
              ],
              'wide',
            ],
          ]),
    ),
    pager(cursor),
  ];
}
