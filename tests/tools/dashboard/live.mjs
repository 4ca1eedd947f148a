// Updates, and what they must leave alone.
import assert from 'node:assert/strict';
import { ask, run, see, start, startServer, stopServer, tab, until, visit } from './rig.mjs';

const steps = Array.from({ length: 30 }, (_, i) => ({ name: `step${i}`, wait: `go${i}` }));
await ask('workflow.v1.definitions.put', { type: 'long', steps });
await start('long', 'long-1', 'in_progress');

/** @param {number} step */
const signal = (step) =>
  ask('workflow.v1.instances.signal', { instance_id: 'long-1', name: `go${step}`, value: 'seen' });

/** As a tab does on coming back into view, which spares a test the pause between updates. */
const updateNow = () => tab.evaluate(() => document.dispatchEvent(new Event('visibilitychange')));

run({
  async 'a page updates by itself, and keeps its scroll, focus and open step'() {
    await visit('run', { id: 'long-1' });
    const summary = tab.locator('summary').nth(20);
    await summary.press('Enter');
    await see('.details');
    const place = await summary.boundingBox();
    await signal(0);
    await see('.step.completed');
    assert.deepEqual(await summary.boundingBox(), place);
    assert.ok(await summary.evaluate((it) => it === document.activeElement && scrollY > 0));
    await see('.step[open]', 'step20');
  },

  async 'updates wait for a selection to end'() {
    await tab.locator('.callout').selectText();
    await signal(1);
    await updateNow();
    await see('.live', 'Held');
    assert.match(await tab.evaluate(() => String(getSelection())), /step1\b/);
    await tab.evaluate(() => getSelection()?.removeAllRanges());
    await updateNow();
    await see('.callout', 'step2');
  },

  async 'a list takes new runs under a half-typed filter, but not under the pointer'() {
    await visit('runs');
    await tab.getByLabel('Add a label').fill('reg');
    await start('long', 'long-2', 'in_progress');
    await updateNow();
    await see('td', 'long-2');
    await tab.keyboard.type('ion');
    assert.equal(await tab.getByLabel('Add a label').inputValue(), 'region');
    await tab.locator('tbody tr').first().hover();
    await start('long', 'long-3', 'in_progress');
    await updateNow();
    await see('.live', 'Held');
    assert.equal(await tab.locator('tbody tr').count(), 2);
    await tab.mouse.move(0, 0);
    await updateNow();
    await see('td', 'long-3');
  },

  async 'an outage is said, and a restart needs no new link'() {
    await stopServer();
    await updateNow();
    await see('.outage', 'The server is away');
    await see('td', 'long-3');
    await startServer();
    await updateNow();
    await until(async () => (await tab.locator('.outage').count()) === 0);
    await see('.live', 'Live');
  },
});
