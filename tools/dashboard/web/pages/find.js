// Leads from an id to its page. A report's instance and its run share one, and the report comes first.

import { to } from '../address.js';
import { ask } from '../api.js';

/** @type {Page} */
export async function find(query) {
  const [id, address] = [query.get('id'), location.hash];
  const report = await ask('reporting.v1.instances.get', { report_instance_id: id }).catch(
    () => null,
  );
  if (location.hash === address) location.replace(to(report ? 'report' : 'run', { id }));
  return () => null;
}
