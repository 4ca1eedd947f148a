// node compare.mjs workflow|report ENGINE-CTL: holds a schema against the validator, both ways, on
// the project's examples, a table of bad definitions and seeded mutations. Exits with 1 if they differ.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Ajv from 'ajv';
import { beyond, kinds } from './cases.mjs';
import { mutations, objectsIn, replacements } from './mutations.mjs';

const MUTATIONS = Number(process.env.MUTATIONS ?? 2000);
const FILES_AT_ONCE = 2000;

const [name, ctl] = process.argv.slice(2);
const kind = kinds[name];
const root = fileURLToPath(new URL('../../..', import.meta.url));
const schema = JSON.parse(read(`tools/schemas/${name}.schema.json`));
const ajv = new Ajv({ strictTypes: false, allErrors: true });
const fits = ajv.compile(schema);
let differences = 0;

/** @param {string} path @returns {string} */
function read(path) {
  return readFileSync(join(root, path), 'utf8');
}

/** @param {string} what @param {unknown} definition */
function differ(what, definition) {
  if (++differences <= 10) console.log(`${what}\n  ${JSON.stringify(definition)}`);
}

/** @param {string[]} texts @returns {(string | undefined)[]} the validator's message for each */
function faultsOf(texts) {
  const folder = mkdtempSync(join(tmpdir(), 'stepchain-schema-'));
  const files = texts.map((text, i) => (writeFileSync(join(folder, `${i}`), text), `${i}`));
  const faults = [];
  while (files.length > 0) {
    const some = files.splice(0, FILES_AT_ONCE);
    const { stdout, stderr } = spawnSync(ctl, ['check', '--json', ...some], { cwd: folder, maxBuffer: Infinity });
    const verdicts = `${stdout}`.split('\n').filter(Boolean);
    if (verdicts.length !== some.length) throw new Error(`engine-ctl stopped early: ${stderr}`);
    faults.push(...verdicts.map((line) => JSON.parse(line).message));
  }
  rmSync(folder, { recursive: true });
  return faults;
}

/** @param {unknown[]} definitions @returns {(string | undefined)[]} */
const judge = (definitions) => faultsOf(definitions.map((each) => JSON.stringify(each)));

/** @param {string} text @returns {object[]} none for a fragment, as the manual has some */
function parsed(text) {
  try {
    return [Object(JSON.parse(text))];
  } catch {
    return [];
  }
}

/** @returns {object[]} this kind's definitions in the project's files and in the manual */
function examples() {
  /** @type {(folder: string, ending: string) => string[]} */
  const texts = (folder, ending) =>
    readdirSync(join(root, folder)).filter((file) => file.endsWith(ending)).map((file) => read(join(folder, file)));
  const blocks = texts('doc', '.org').flatMap((page) =>
    [...page.matchAll(/^#\+begin_src json\n(.*?)^#\+end_src/gms)].map((match) => match[1]));
  return [...kind.folders.flatMap((folder) => texts(folder, '.json')), ...blocks]
    .flatMap(parsed)
    .filter((value) => kind.marks.every((mark) => mark in value));
}

/** @param {object[]} seeds @returns {Set<string>} all that the validator expects in place of a stranger */
function validatorsMembers(seeds) {
  const probes = seeds.flatMap((seed) => objectsIn(seed).map((_, i) => {
    const probe = structuredClone(seed);
    objectsIn(probe)[i].stranger = 0;
    return probe;
  }));
  return new Set(judge(probes).flatMap((fault) =>
    fault?.match(/"stranger" \(expected (.*)\)$/)?.[1].split(/, | or /) ?? []));
}

const members = new Set(objectsIn(schema).flatMap((part) => Object.keys(part.properties ?? {})));
const lacking = [...validatorsMembers(kind.seeds)].filter((member) => !members.has(member));
if (lacking.length > 0) differ('the schema lacks members', lacking);

const good = [...kind.seeds, ...examples()];
if (good.length === kind.seeds.length) differ('no example was found', kind.folders);
judge(good).forEach((fault, i) => {
  if (fault || !fits(good[i])) differ(`a good one is refused: ${fault ?? ajv.errorsText(fits.errors)}`, good[i]);
});

judge(kind.bad).forEach((fault, i) => {
  if (!fault || fits(kind.bad[i])) differ(`the ${fault ? 'schema' : 'validator'} takes a bad one`, kind.bad[i]);
});

const stated = beyond.filter((rule) => rule[name]);
faultsOf(stated.map((rule) => rule[name])).forEach((fault, i) => {
  if (!stated[i].message.test(fault ?? '') || !fits(JSON.parse(stated[i][name])))
    differ(`this is not beyond the schema alone: ${fault}`, stated[i].rule);
});
const manual = read('doc/authoring.org');
for (const { rule } of beyond) if (!manual.includes(`| ${rule} `)) differ('the manual lacks', rule);

const mutants = [...replacements(kind.seeds), ...mutations(kind.seeds, [...members], kind.marks, MUTATIONS)];
const faults = judge(mutants);
faults.forEach((fault, i) => {
  if (!fits(mutants[i]) && !fault) differ(`only the schema refuses: ${ajv.errorsText(fits.errors)}`, mutants[i]);
  else if (!fits.errors && fault && !stated.some((rule) => rule.message.test(fault)))
    differ(`only the validator refuses: ${fault}`, mutants[i]);
});
const valid = faults.filter((fault) => !fault).length;
if (valid < mutants.length / 20 || valid > mutants.length / 2) differ('the mutations test one side only', valid);

console.log(`${name}: ${good.length} good, ${kind.bad.length} bad, ${mutants.length} mutated (${valid} valid); ${differences} differences`);
process.exitCode = differences > 0 ? 1 : 0;
