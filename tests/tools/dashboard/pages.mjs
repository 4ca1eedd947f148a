// What each page shows and does.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import {
  ask,
  data,
  link,
  newTab,
  press,
  run,
  runOf,
  see,
  serve,
  site,
  start,
  tab,
  until,
  visit,
} from './rig.mjs';

const MARKUP = '<img src=x onerror=alert(1)> &amp; "#?=/%';
const EXACT = '{"big":9007199254740993,"price":0.10,"nul":"a\\u0000b"}';
let isBankDown = true;
let reportId = '';

/** @param {string} selector */
const texts = (selector) => tab.locator(selector).allTextContents();
/** @param {string[]} ids */
const seeRuns = (ids) => until(async () => String(await texts('td .id')) === String(ids));

async function populate() {
  serve('stock.*', () => EXACT);
  serve('pay.flaky', (attempt) => (attempt < 3 ? new Error('502') : '1'));
  serve('pay.bank', () => (isBankDown ? new Error(MARKUP) : '1'));
  const reserve = {
    name: 'reserve',
    subject: 'stock.reserve',
    compensation: { subject: 'stock.release' },
  };
  const bank = { name: 'bank', subject: 'pay.bank' };
  for (const definition of [
    { type: 'pack', steps: [reserve] },
    {
      type: 'order',
      steps: [
        reserve,
        { name: 'charge', subject: 'pay.flaky', retry: { attempts: 3, backoff: '5ms' } },
        { name: 'boxes', workflow: 'pack', for_each: '$/request/boxes' },
        bank,
      ],
    },
    { type: 'payment', on_failure: 'stop', steps: [bank] },
    { type: 'approval', steps: [{ name: 'ask', wait: 'approve' }] },
    { type: 'orphan', steps: [{ name: 'lost', subject: 'nobody.listens' }] },
  ])
    await ask('workflow.v1.definitions.put', definition);
  await start('order', 'order-1', 'compensated', { region: 'eu' }, '{"boxes":[1,2]}');
  await start('payment', MARKUP, 'failed', { [MARKUP]: MARKUP }, EXACT);
  await start('payment', 'payment-2', 'failed', { region: 'us' });
  await start('approval', 'approval-1', 'in_progress');
  await start('orphan', 'orphan-1', 'in_progress');
}

run({
  async 'the link signs in, and leaves the secret in no address and no cookie'() {
    await see('h1', 'Overview');
    assert.equal(tab.url(), `${site}#/overview`);
    assert.deepEqual(await tab.context().cookies(), []);
  },

  async 'an empty server says what to do'() {
    for (const [page, advice] of Object.entries({
      overview: 'engine-ctl define',
      runs: 'engine-ctl start',
      workers: 'engine-ctl worker',
      reports: 'engine-ctl report run',
      schedules: 'engine-ctl schedule add',
      alerts: 'engine-ctl alert define',
      refused: 'Nothing was refused',
    })) {
      await visit(page);
      await see('.empty', advice);
    }
    await visit('run', { id: 'nothing' });
    await see('.empty', 'Not found');
  },

  async 'the overview counts what ended, and leads to the runs behind a number'() {
    await populate();
    await ask('workflow.v1.dispatch.pause', { type: 'approval' });
    await visit('overview', { window: '24h' });
    assert.deepEqual((await texts('.tiles dd:not(.soft)')).slice(0, 2), ['5', '60%']);
    for (const concern of ['2 runs to retry', 'nobody.listens', 'engine-ctl resume approval'])
      await see('.concerns li', concern);
    await ask('workflow.v1.dispatch.resume', { type: 'approval' });
    await see('[aria-label="Where the time goes"] tr', 'charge');
    await tab.locator('[aria-label="Failures by reason"] .bucket:has(.bar)').last().hover();
    await see('.tip:visible', 'step failed');
    const buckets = tab.locator('[aria-label=Latency] .bucket');
    await buckets.last().press('ArrowLeft');
    assert.match(
      await tab.evaluate(() => document.activeElement?.outerHTML ?? ''),
      /class="bucket"/,
    );
    assert.ok(await buckets.last().evaluate((last) => last !== document.activeElement));
    await tab.getByRole('link', { name: 'payment › bank' }).click();
    await seeRuns(['payment-2', MARKUP]);
    await see('.chip.chosen', 'failed at bank');
    await visit('runs', { step: 'charge' });
    await see('.empty', 'No run matches');
    await tab.getByLabel('Remove failed at charge').click();
    await see('td', 'payment-2');
  },

  async 'each filter narrows the runs, and its address gives the same view'() {
    await visit('runs');
    await tab.getByLabel('Failure reason').selectOption('step_failed');
    await seeRuns(['payment-2', MARKUP, 'order-1']);
    await tab.getByLabel('Status').selectOption('failed');
    await seeRuns(['payment-2', MARKUP]);
    assert.equal(await tab.locator('datalist [value="region=us"]').count(), 1);
    await tab.getByLabel('Add a label').fill('region=us');
    await tab.keyboard.press('Enter');
    await seeRuns(['payment-2']);
    await tab.reload();
    await seeRuns(['payment-2']);
    await tab.getByLabel('before').fill('2020-01-01T05:30');
    await see('.empty', 'No run matches');
    assert.match(tab.url(), /until=2020-01-01T00%3A00/);
  },

  async 'a timeline has attempts, compensations and children'() {
    await visit('run', { id: 'order-1' });
    assert.deepEqual(await texts('summary .name b'), [
      'reserve',
      'charge',
      'boxes',
      'bank',
      'reserve',
    ]);
    const spans = await tab
      .locator('.step', { hasText: 'charge' })
      .locator('.span')
      .evaluateAll((all) => all.map((span) => span.classList[1]));
    assert.deepEqual(spans, ['failed', 'backoff', 'failed', 'backoff', 'good']);
    await tab.locator('summary', { hasText: 'boxes' }).press('Enter');
    await tab.getByRole('link', { name: 'order-1/boxes/1' }).click();
    await see('h1', 'order-1/boxes/1');
    await tab.getByRole('link', { name: 'order-1', exact: true }).click();
    await see('.callout', 'ended compensated');
  },

  async 'users’ text stays text, and payloads keep their digits'() {
    await tab.keyboard.press('/');
    await tab.keyboard.insertText(MARKUP);
    await tab.keyboard.press('Enter');
    await see('h1', MARKUP);
    await see('.gist', MARKUP);
    assert.equal((await texts('[aria-label=Request] pre'))[0].replace(/\s/g, ''), EXACT);
    assert.equal(await tab.locator('main img').count(), 0);
    await tab.locator('.facts .chip').click();
    await seeRuns([MARKUP]);
  },

  async 'a shared link asks for the secret, and then shows its page'() {
    const other = await newTab();
    await other.goto(`${site}#/run?id=order-1`);
    await other.getByLabel('The link').fill('0'.repeat(64));
    await other.keyboard.press('Enter');
    await see('[role=alert]', 'is not this server’s', other);
    await other.getByLabel('The link').fill(link);
    await other.keyboard.press('Enter');
    await see('h1', 'order-1', other);
    await other.getByRole('button', { name: 'Sign out' }).click();
    await see('h1', 'Sign in', other);
    await other.close();
  },

  async 'retry and cancel act only once they are confirmed'() {
    isBankDown = false;
    await visit('run', { id: 'payment-2' });
    await press('Retry');
    await tab.keyboard.press('Escape');
    assert.equal((await runOf('payment-2')).status, 'failed');
    await press('Retry');
    await press('Retry the run');
    await see('.heading .badge', 'completed');
    await visit('run', { id: 'orphan-1' });
    await press('Cancel');
    await press('Cancel the run');
    await see('.heading .badge', 'cancelled');
  },

  async 'a signal and a resolution carry their values as typed'() {
    await visit('run', { id: 'approval-1' });
    await press('Signal');
    await tab.getByLabel('Value, as JSON').fill('yes');
    await press('Send the signal');
    await see('dialog [role=alert]', 'not JSON');
    await tab.getByLabel('Value, as JSON').fill(EXACT);
    await press('Send the signal');
    await see('[aria-label=Result] pre', /9007199254740993,\s+"price": 0\.10/);
    await visit('run', { id: MARKUP });
    await press('Resolve');
    await tab.getByLabel('Result, as JSON').fill('1.500');
    await tab.getByLabel('Note').fill('paid by phone');
    await press('Resolve');
    await see('[aria-label=Result] pre', '1.500');
    await see('[aria-label=History] tr', 'paid by phone');
  },

  async 'a report shows its results exactly, its inputs, and gives its files'() {
    const rows = 10_050;
    writeFileSync(`${data}/sources/t.csv`, 'name\n<b>synthetic</b>\n');
    await ask('reporting.v1.definitions.put', {
      name: 'book',
      app: 'sql',
      trades: { file: 't.csv', columns: { name: 'text' } },
      queries: {
        exact: 'select name, 9007199254740993 as big from trades',
        long: `with recursive c(n) as (select 1 union all select n + 1 from c limit ${rows}) select n from c`,
      },
    });
    reportId = (await ask('reporting.v1.ops.trigger_report_instance', { definition: 'book' }))
      .report_instance_id;
    await until(
      async () =>
        (await ask('reporting.v1.instances.get', { report_instance_id: reportId })).instance
          .ended_at,
    );
    await visit('reports');
    await tab.locator('.holds').getByRole('link', { name: 'book' }).click();
    await see('[aria-label=Inputs] tr', 't.csv');
    assert.deepEqual(await texts('.results td'), ['<b>synthetic</b>', '9007199254740993']);
    await tab.getByRole('link', { name: 'long 10,050' }).click();
    await tab.getByRole('link', { name: 'Next page' }).click();
    await see('.results td', /^101$/);
    const csv = `n\n${Array.from({ length: rows }, (_, i) => `${i + 1}\n`).join('')}`;
    for (const [button, name, beginning] of [
      ['This table as CSV', 'long.csv', csv],
      ['Excel', 'book.xlsx', 'PK'],
      ['Web page', 'book.html', '<!DOCTYPE'],
    ]) {
      const [file] = await Promise.all([tab.waitForEvent('download'), press(`↓ ${button}`)]);
      assert.equal(file.suggestedFilename(), name);
      assert.ok(readFileSync(await file.path(), 'latin1').startsWith(beginning));
    }
    await press('Rerun');
    await press('Rerun the report');
    await see('.facts div', 'Rerun of');
    await see('[aria-label=Reused] tr', 'source trades');
  },

  async 'a schedule shows its firings, and can be paused'() {
    await ask('scheduler.v1.jobs.put', {
      name: 'nightly',
      cron: '0 0 1 1 *',
      subject: 'workflow.v1.trigger',
      body: { type: 'pack' },
    });
    await ask('scheduler.v1.jobs.backfill', {
      name: 'nightly',
      from: '2020-01-01',
      until: '2020-01-02',
    });
    await visit('schedules');
    await tab.getByRole('link', { name: 'nightly', exact: true }).click();
    await see('tr', /2020-01-01 05:30:00.*accepted.*nightly@2020.*backfill/);
    await press('Pause');
    await press('Pause the schedule');
    await see('.heading .badge', 'paused');
  },

  async 'an alert rule shows with its notices, and on the overview while it fires'() {
    serve('ops.alerts', () => '{}');
    await ask('alerts.v1.rules.put', {
      name: 'unserved',
      signal: 'no_worker',
      description: MARKUP,
      notify: [{ subject: 'ops.alerts' }],
    });
    await ask('alerts.v1.rules.test', { name: 'unserved' });
    await visit('alerts');
    await see('[aria-label=Rules] tr', MARKUP);
    await see('[aria-label=Notices] tr', /unserved.*test.*taken/);

    // Rules are evaluated once a minute, so here the answer is given an alert on its way.
    const answer = await ask('alerts.v1.rules.list', {});
    answer.rules[0].alerts = [
      { state: 'firing', since: new Date().toISOString(), text: 'nobody is there' },
    ];
    await tab.route('**/alerts.v1.rules.list', (route) => route.fulfill({ json: answer }));
    await visit('overview');
    await tab.getByRole('link', { name: /nobody is there/ }).click();
    await see('.callout.bad', 'nobody is there');
    await tab.unrouteAll({ behavior: 'wait' });
  },

  async 'no page is wider than a phone'() {
    await tab.setViewportSize({ width: 360, height: 700 });
    for (const [page, id] of [
      ['overview'],
      ['runs'],
      ['run', 'order-1'],
      ['workers'],
      ['reports'],
      ['report', reportId],
      ['schedules'],
      ['alerts'],
    ]) {
      await visit(page, id ? { id } : {});
      assert.ok(await tab.evaluate(() => document.documentElement.scrollWidth <= innerWidth), page);
    }
  },
});
