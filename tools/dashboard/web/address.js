// What a page shows is in its address, as #/PAGE?QUERY, so any view can be shared.

/** @typedef {Record<string, string | string[] | null | undefined>} Changes */

export function current() {
  const [, page, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s) ?? [];
  return { page: page || 'overview', query: new URLSearchParams(query) };
}

/** @param {string} page @param {Changes} [changes] @param {URLSearchParams} [base] */
export function to(page, changes = {}, base) {
  const query = new URLSearchParams(base);
  for (const [name, values] of Object.entries(changes)) {
    query.delete(name);
    for (const value of [values].flat()) if (value) query.append(name, value);
  }
  return `#/${page}${String(query) && `?${query}`}`;
}

/** This page with other values, from the start of its list. @param {Changes} changes */
export function here(changes) {
  const { page, query } = current();
  return to(page, { cursor: null, ...changes }, query);
}

/** @param {string} address */
export const go = (address) => void (location.hash = address);
