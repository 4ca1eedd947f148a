// A step's time, cut into its attempts and the waits between them.

import { msOf } from '../format.js';

/** @typedef {{fromMs: number, untilMs: number, kind: 'work' | 'failed' | 'backoff' | 'unserved'}} Span */

/** @type {Record<string, Span['kind'] | null>} What each event begins; null is a gap. */
const BEGINS = {
  sent: 'work',
  began: 'work',
  no_responder: 'unserved',
  busy: 'unserved',
  attempt_failed: 'backoff',
  failed: null,
  completed: null,
};

/** A step's own events have no index, and an item's are not its step's. @param {{step: string | null, compensation: boolean, index?: number | null}} of */
export const taskKey = ({ step, compensation, index }) => `${step} ${compensation} ${index ?? ''}`;

/**
 * @param {Step} step one that has begun
 * @param {RunEvent[]} events its own, in order; none gives one span
 * @param {number} nowMs
 * @returns {Span[]}
 */
export function spansOf(step, events, nowMs) {
  const endMs = step.ended_at ? msOf(step.ended_at) : nowMs;
  /** @type {Span[]} */
  const spans = [];
  /** @type {Span | null} */
  let open = { fromMs: msOf(step.started_at ?? ''), untilMs: endMs, kind: 'work' };
  for (const { at, event } of events) {
    const kind = BEGINS[event];
    if (kind === undefined || kind === open?.kind) continue;
    const hasFailed = event.endsWith('failed') && open?.kind === 'work';
    if (open) spans.push({ ...open, untilMs: msOf(at), kind: hasFailed ? 'failed' : open.kind });
    open = kind && { fromMs: msOf(at), untilMs: endMs, kind };
  }
  if (open)
    spans.push(
      step.status === 'failed' && open.kind === 'work' ? { ...open, kind: 'failed' } : open,
    );
  return spans;
}
