// Small, seeded changes to definitions, with values on both sides of the validators' limits.

/** Never null, which the validator takes for an absent member and a schema does not. */
const VALUES = [
  true, false, -1, 0, 1, 1.5, 100000, 100001, 1000000, 1000001, [], {}, [1], ['$/item'], { a: '$/nowhere' },
  '', ' ', 'a', 'a b', ' a', 'a.b', 'a..b', 'a.', 'a.*', 'a\n', 'é', '\u0085', 'x'.repeat(64), 'x'.repeat(65),
  'x'.repeat(256), 'workflow.v1.a', '_INBOX.a', '$a', '$$/a', '0s', '00ms', '1ms', '01h', '3650d', '3651d', '1.5s',
  '1', '5 m', '$/', '$/request', '$?/request/a~1b', '$/request/a~2', '$/requests', '$/results', '$/results/',
  '$/results/a', '$/results/a/0', '$/item', '$/item/a', '$/index', '$/index/0', '/a', '../a', 'a/../b', 'a/..b',
  './a', 'sqlite_a', 'Trades', 'as_of', '2026-02-28', '2026-02-30', '1e3',
];

/** @param {unknown} value @returns {object[]} it and all within it that is an object or an array */
function containersIn(value) {
  return value && typeof value === 'object' ? [value, ...Object.values(value).flatMap(containersIn)] : [];
}

/** @param {unknown} value @returns {Record<string, any>[]} */
export function objectsIn(value) {
  return containersIn(value).filter((each) => !Array.isArray(each));
}

/** @param {object} definition @returns {[any, string][]} each container within it, with each of its keys */
function placesIn(definition) {
  return containersIn(definition).flatMap((each) => Object.keys(each).map((key) => [each, key]));
}

/** @param {object[]} seeds @returns {object[]} each value, in turn, in each setting of each member */
export function replacements(seeds) {
  const seen = new Set();
  return seeds.flatMap((seed) => placesIn(seed).flatMap(([container, key], i) => {
    const setting = JSON.stringify([key, Object.keys(container)]);
    if (seen.has(setting) || typeof container[key] === 'object') return [];
    seen.add(setting);
    return VALUES.filter((value) => typeof value === typeof container[key]).map((value) => {
      const mutant = structuredClone(seed);
      placesIn(mutant)[i][0][key] = value;
      return mutant;
    });
  }));
}

/**
 * @param {object[]} seeds
 * @param {string[]} members names to add
 * @param {string[]} marks members of which one must stay, for `check` to know the kind
 * @param {number} count
 * @returns {object[]}
 */
export function mutations(seeds, members, marks, count) {
  let state = 20260331;
  /** @template T @param {T[]} list @returns {T} */
  const pick = (list) => list[(state = (state * 48271) % 2147483647) % list.length];
  const entries = containersIn(seeds).flatMap(Object.entries);
  const ownValues = entries.map(([, value]) => value);
  const anyValue = () => structuredClone(pick(pick([VALUES, VALUES, ownValues])));
  const names = [...members, ...VALUES.filter((value) => typeof value === 'string')];

  /** @type {((object: Record<string, any>, key: string) => unknown)[]} */
  const changes = [
    (object, key) => (object[key] = anyValue()),
    (object, key) => (object[key] = anyValue()),
    (object, key) => delete object[key],
    (object, key) => ((object[pick(names)] = object[key]), delete object[key]),
    (object) => (object[pick(members)] = anyValue()),
    (object) => Object.assign(object, structuredClone(Object.fromEntries([pick(entries)]))),
  ];
  const mutants = [];
  while (mutants.length < count) {
    const mutant = structuredClone(pick(seeds));
    const [container, key] = pick(placesIn(mutant));
    if (!Array.isArray(container)) pick(changes)(container, key);
    else container.splice(Number(key), pick([0, 1]), ...pick([[], [anyValue()]]));
    if (marks.some((mark) => mark in mutant)) mutants.push(mutant);
  }
  return mutants;
}
