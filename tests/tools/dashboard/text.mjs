// The modules that need no browser.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { duration, msOf, percent } from '../../../tools/dashboard/web/format.js';
import { layOut, partsOf, withTyped } from '../../../tools/dashboard/web/json.js';
import { linear, logarithmicTime } from '../../../tools/dashboard/web/parts/scales.js';

const LEAVES = [
  '9007199254740993',
  '0.10',
  '-1E+400',
  'null',
  '""',
  '"\\\\"',
  '"\\"}],:"',
  '"a\\u0000 b"',
  '{}',
  '[]',
];

/** JSON with `gap` round each token. @param {() => number} next @param {string} gap @param {number} depth @returns {string} */
function randomJson(next, gap, depth) {
  if (depth === 0) return LEAVES[next() % LEAVES.length];
  const parts = Array.from({ length: 1 + (next() % 3) }, () =>
    randomJson(next, gap, next() % depth),
  );
  return next() % 2
    ? `[${gap}${parts.join(`${gap},${gap}`)}${gap}]`
    : `{${gap}${parts.map((part, i) => `"k\\":${i}"${gap}:${gap}${part}`).join(`${gap},`)}${gap}}`;
}

/** @param {number} seed */
const sequence = (seed) => () => (seed = (seed * 48271) % 2147483647);

test('laying out changes only white space, and parts are the members as written', () => {
  for (let seed = 1; seed <= 500; seed++) {
    const [tight, loose] = ['', ' \n\t'].map((gap) => randomJson(sequence(seed), gap, 4));
    const shown = layOut(loose).map(({ text, kind }) => (kind ? text : text.replace(/\s/g, '')));
    assert.equal(shown.join(''), tight);
    const parts = [...partsOf(loose)];
    assert.deepEqual(
      parts.map(([name, part]) => [String(name), JSON.parse(part)]),
      Object.entries(JSON.parse(loose)),
    );
    assert.ok(parts.every(([, part]) => loose.includes(part)));
  }
});

test('the largest payload is read, whatever it is made of', () => {
  for (const json of [`["${'\\n'.repeat(131_000)}"]`, `[${'0,'.repeat(131_000)}0]`]) {
    assert.equal(partsOf(`{"a":${json}}`).get('a'), json);
  }
});

test('a typed value goes as typed, and cannot add members', () => {
  assert.equal(withTyped({ a: 1 }, 'value', '1.10'), '{"a":1,"value":1.10}');
  assert.equal(withTyped({ a: 1 }, 'value', ' '), '{"a":1}');
  assert.throws(() => withTyped({ a: 1 }, 'value', '1,"instance_id":"other"'), /not JSON/);
});

test('rounding carries into the next unit, and hides no failure', () => {
  assert.deepEqual([999_600, 999.6e6, 59.96e9, 3599.7e9, 90_061e9].map(duration), [
    '1 ms',
    '1 s',
    '1m',
    '1h',
    '1d 1h',
  ]);
  assert.deepEqual([0, 1e-6, 0.125, 0.99999, 1].map(percent), [
    '0%',
    '<0.1%',
    '12.5%',
    '>99.9%',
    '100%',
  ]);
  assert.equal(msOf('1970-01-01T00:00:01.000250Z'), 1000.25);
});

test('a scale holds every value', () => {
  for (let value = 0; value < 3e17; value = Math.ceil(value * 1.3) + 1) {
    for (const { at } of [
      linear(value, 3),
      logarithmicTime([value]),
      logarithmicTime([0, value]),
    ]) {
      assert.ok(at(value) >= 0 && at(value) <= 1, String(value));
    }
  }
});
