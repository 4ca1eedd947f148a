// Keeps the open page current by asking again. Asking costs the server the same however many runs
// go by, and a tab that is hidden asks nothing.

import { current } from './address.js';
import { Refusal } from './api.js';

const PAUSE_MS = 2000;
/** The pause is at least this many times what an update took, which spares a busy server. */
const REST_FACTOR = 10;

export const live = {
  /** @type {(() => Child) | null} */ view: null,
  /** @type {Refusal | null} */ trouble: null,
  /** The address that the view is of. */
  address: '',
  updatedAt: 0,
  paused: false,
  held: false,
  redraw() {},
};

/** @type {Page} */
let load;
let timer = 0;
let latest = 0;

/** Nothing may move under a selection, nor in a list that is being pointed at or gone through. */
const isBeingRead = () =>
  (!getSelection()?.isCollapsed && !document.activeElement?.matches('input, textarea')) ||
  document.querySelector('.holds tbody:is(:hover, :focus-within)') !== null ||
  (scrollY > 0 && document.querySelector('.holds') !== null);

/** @param {boolean} isWanted false for a routine update, which gives way to a reader */
async function update(isWanted) {
  clearTimeout(timer);
  const turn = ++latest;
  const began = performance.now();
  const address = location.hash;
  const mustWait = () => !isWanted && !live.trouble && (live.paused || isBeingRead());
  if (!mustWait() && (isWanted || !document.hidden)) {
    const outcome = await load(current().query).catch((error) =>
      error instanceof Refusal ? error : new Refusal('away', String(error)),
    );
    if (turn !== latest) return;
    if (!mustWait()) take(outcome, address);
  }
  live.held = mustWait();
  timer = window.setTimeout(
    update,
    live.trouble ? PAUSE_MS : Math.max(PAUSE_MS, REST_FACTOR * (performance.now() - began)),
    false,
  );
  live.redraw();
}

/** What was shown stays through an outage. @param {(() => Child) | Refusal} outcome @param {string} address */
function take(outcome, address) {
  if (outcome instanceof Refusal) {
    if (address !== live.address || !['away', 'unavailable'].includes(outcome.code))
      live.view = null;
    live.trouble = outcome;
  } else {
    Object.assign(live, { view: outcome, trouble: null, updatedAt: Date.now() });
  }
  live.address = address;
}

export const refresh = () => update(true);

/** @param {Page} page @param {() => void} redraw */
export function begin(page, redraw) {
  load = page;
  live.redraw = redraw;
  document.addEventListener('visibilitychange', () => update(false));
}
