// Leads from an id to its page. A report's instance and its run share one, and the report comes first.

import { to } from '../address.js';
import { Refusal, ask } from '../api.js';

/** An item's child is looked for under its usual id, which another run may have taken. @param {string | null} id @param {string} parent */
async function checkChild(id, parent) {
  const found = await ask('workflow.v1.instances.get', { instance_id: id, payloads: false });
  if (found.instance.parent !== parent)
    throw new Refusal('not_found', `The run ${id} is no child of ${parent}.`);
}

/** @type {Page} */
export async function find(query) {
  const [id, parent, address] = [query.get('id'), query.get('parent'), location.hash];
  const report = parent
    ? await checkChild(id, parent)
    : await ask('reporting.v1.instances.get', { report_instance_id: id }).catch(() => null);
  if (location.hash === address) location.replace(to(report ? 'report' : 'run', { id }));
  return () => null;
}
