// The order saga's payment service, on the plain NATS client. A file in payments/ stands for a
// payment at the bank, under the id of the step that made it, and refunds-are-down for an outage.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { connect, headers } from 'nats';

/** A failure that another attempt would not mend. */
class Refusal extends Error {}

/**
 * @param {string} payment the id of the step that charged
 * @param {string} text
 * @param {'w' | 'wx'} flag with wx, a record that is there already stands
 */
function record(payment, text, flag) {
  try {
    writeFileSync(`payments/${encodeURIComponent(payment)}`, `${text}\n`, { flag });
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
  }
}

/** @typedef {(input: any, run: string, stepId: string) => unknown} Handler */

/** @type {Handler} Does nothing for a repeat, nor for a late copy of a charge that was refunded. */
function charge({ cents }, run, stepId) {
  if (!Number.isSafeInteger(cents) || cents <= 0) {
    throw new Refusal('cents must be a whole number above 0');
  }
  record(stepId, `${run}: ${cents} cents charged`, 'wx');
  return { payment: stepId };
}

/** @type {Handler} */
function refund({ step_id: payment, input }, run) {
  if (existsSync('refunds-are-down')) throw new Error('the bank takes no refunds just now');
  record(payment, `${run}: ${input.cents} cents refunded`, 'w');
  return { payment };
}

/**
 * @param {import('nats').Msg} command
 * @param {Handler} handler
 */
function answer(command, handler) {
  try {
    const run = command.headers.get('X-Workflow-Instance-Id');
    const stepId = command.headers.get('X-Workflow-Step-Id');
    command.respond(JSON.stringify(handler(command.json(), run, stepId)));
  } catch (error) {
    const failure = headers();
    failure.set('X-Workflow-Outcome', 'failed');
    failure.set('X-Workflow-Message', error.message.replace(/\s+/g, ' '));
    if (error instanceof Refusal) failure.set('X-Workflow-Retry', 'never');
    command.respond('', { headers: failure });
  }
}

mkdirSync('payments', { recursive: true });
const { host, username, password } = new URL(process.env.NATS_URL);
const nats = await connect({
  servers: host,
  user: decodeURIComponent(username),
  pass: decodeURIComponent(password),
  maxReconnectAttempts: -1,
});
for (const [subject, handler] of [['payments.charge', charge], ['payments.refund', refund]]) {
  nats.subscribe(subject, { queue: 'workers', callback: (_, command) => answer(command, handler) });
}
