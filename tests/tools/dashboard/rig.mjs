// A real server with its private broker, a NATS client and Chromium, for a file of tests that is
// run as: node FILE TOOLS_FOLDER SCRATCH_FOLDER
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, headers } from 'nats';
import { chromium } from 'playwright-core';

/** @import {Page as Tab} from 'playwright-core' */

const PATIENCE_MS = 30_000;
const [tools, scratch] = process.argv.slice(2);
export const data = `${scratch}/data`;

/** @type {import('node:child_process').ChildProcess} */
let server;
process.on('exit', () => server.kill('SIGKILL'));

/** @param {() => unknown} holds */
export async function until(holds) {
  for (const began = Date.now(); !(await holds()); await sleep(10)) {
    assert.ok(Date.now() - began < PATIENCE_MS, `never: ${holds}`);
  }
}

export async function startServer() {
  let log = '';
  server = spawn(`${tools}/engine-server`, ['--data', data], {
    env: { ...process.env, NATS_URL: '' },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  server.stderr?.on('data', (text) => (log += text));
  await until(() => log.includes('server: ready'));
}

export async function stopServer() {
  server.kill();
  assert.deepEqual(await once(server, 'exit'), [0, null]);
}

const [browser] = await Promise.all([
  chromium.launch({
    executablePath:
      process.env.CHROMIUM ?? String(execFileSync('sh', ['-c', 'command -v chromium'])).trim(),
    chromiumSandbox: process.getuid?.() !== 0,
    args: ['--disable-gpu', '--disable-quic'],
  }),
  startServer(),
]);
export const link = String(execFileSync(`${tools}/engine-ctl`, ['ui', '--data', data])).trim();
export const site = link.split('#')[0];
const broker = new URL(readFileSync(`${data}/nats.url`, 'utf8'));
const nats = await connect({
  servers: broker.host,
  user: broker.username,
  pass: broker.password,
  maxReconnectAttempts: -1,
  reconnectTimeWait: 50,
});

/** @param {string} subject @param {object | string} body @returns {Promise<any>} */
export async function ask(subject, body) {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const answer = (await nats.request(subject, text, { timeout: PATIENCE_MS })).string();
  assert.match(answer, /^{"success":true/);
  return JSON.parse(answer);
}

/** @param {string} subject @param {(attempt: number) => string | Error} answer */
export function serve(subject, answer) {
  nats.subscribe(subject, {
    callback(_, command) {
      const outcome = answer(Number(command.headers?.get('X-Workflow-Attempt')));
      if (typeof outcome === 'string') return void command.respond(outcome);
      const failure = headers();
      failure.set('X-Workflow-Outcome', 'failed');
      failure.set('X-Workflow-Message', outcome.message);
      command.respond('', { headers: failure });
    },
  });
}

/** @param {string} instance_id */
export const runOf = async (instance_id) =>
  (await ask('workflow.v1.instances.get', { instance_id })).instance;

/** Starts a run, and waits for that status. @param {string} type @param {string} id @param {string} status @param {object} [labels] @param {string} [request] */
export async function start(type, id, status, labels = {}, request = '{}') {
  await ask(
    'workflow.v1.start',
    `${JSON.stringify({ type, instance_id: id, labels }).slice(0, -1)},"request":${request}}`,
  );
  await until(async () => (await runOf(id)).status === status);
}

/** @type {string[]} What no page may do: throw, break its policy, or ask another server. */
const faults = [];

export async function newTab() {
  const tab = await browser.newPage({ timezoneId: 'Asia/Kolkata' });
  tab.setDefaultTimeout(PATIENCE_MS);
  tab.on('pageerror', (error) => faults.push(String(error)));
  tab.on('console', (line) => line.text().startsWith('Failed to load') || faults.push(line.text()));
  tab.on('request', (request) => request.url().includes(site) || faults.push(request.url()));
  return tab;
}

export const tab = await newTab();
await tab.goto(link);

/** Returns once the page has been drawn for the address that it now has. */
async function settled() {
  await tab.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn))));
  await tab.locator('main:not([aria-busy])').waitFor({ state: 'attached' });
}

/** @param {string} page @param {Record<string, string>} [query] */
export async function visit(page, query) {
  await tab.mouse.move(0, 0);
  await tab.goto(`${site}#/${page}?${new URLSearchParams(query)}`);
  await settled();
}

/** Waits for it. @param {string} selector @param {string | RegExp} [hasText] @param {Tab} [on] */
export const see = (selector, hasText, on = tab) =>
  on.locator(selector, { hasText }).first().waitFor();

/** @param {string} name */
export const press = (name) => tab.getByRole('button', { name, exact: true }).last().click();

/** Runs the tests in order, and ends all that the rig started. @param {Record<string, () => Promise<unknown>>} tests */
export function run(tests) {
  test('in Chromium', async (suite) => {
    for (const [name, body] of Object.entries(tests)) {
      await suite.test(name, async () => {
        await body();
        assert.deepEqual(faults.splice(0), []);
      });
    }
    await Promise.all([browser.close(), nats.close()]);
    await stopServer();
  });
}
