// What compare.mjs tries. Each seed is valid, and between them they have every member.

/** @param {...object} steps @returns {object} */
const workflow = (...steps) => ({ type: 't', steps });

/** @param {object} members @returns {object} */
const command = (members) => workflow({ name: 'a', subject: 's', ...members });

/** @param {object} members @returns {object} */
const report = (members) => ({
  name: 'r', trades: { file: 't.csv', columns: { A: 'text' } }, app: 'sql', queries: { q: 'select 1' }, ...members,
});

/** @param {object} members @returns {object} */
const source = (members) => report({ trades: { file: 't.csv', columns: { A: 'text' }, ...members } });

/** @param {object} look @returns {object} */
const shown = (look) => report({ presentation: { title: 'T', description: 'd', tables: { q: look } } });

const retry = { attempts: 3, backoff: '0s', max_backoff: '1m' };
const policy = { subject: 'a.b', deadline: '1m', heartbeat: '5s', retry };
const first = { name: 'a', sleep: '1s' };

/**
 * @typedef {object} Kind
 * @property {string[]} marks members by which a definition of this kind is known
 * @property {string[]} folders of examples
 * @property {object[]} seeds
 * @property {object[]} bad what both must refuse
 */

/** @type {Record<string, Kind>} */
export const kinds = {
  workflow: {
    marks: ['type', 'steps'],
    folders: ['tools/examples', 'tools/examples/order', 'reporting', 'reporting/examples/batch'],
    seeds: [
      { ...workflow(first), $schema: 's', owner: 'o', on_failure: 'stop', deadline: '1h',
        concurrency: { limit: 2, key: '$/request/k' }, terminal_compensation: policy },
      workflow(first, { name: 'b', result: 'c', ...policy, input: { x: ['$/results/a', '$$'] },
                        compensation: { ...policy, if_warned: true } }),
      command({ for_each: '$/request', parallel: 2, tolerate: 1, input: ['$/item', '$/index'] }),
      workflow({ name: 'a', workflow: 'u', for_each: '$/request/all', input: '$/item', deadline: '1d' }),
      workflow({ name: 'a', wait: 'go', deadline: '1d', otherwise: 0, compensation: { subject: 's' } }),
      workflow(first, { name: 'b', fail: 'no', when: { pointer: '$/results/a', equals: 1 } }),
      workflow({ select: '$/request/k', cases: {
        x: [], y: [{ ...first, when: { pointer: '$?/request', not_equals: [] } }] } }),
    ],
    bad: [
      [], { type: 't' }, workflow(), workflow({ name: 'a' }), workflow('a'), { ...workflow(first), typo: 1 },
      command({ sleep: '1s' }), command({ subject: 'a.>' }), command({ deadline: 30 }), command({ deadline: '0s' }),
      command({ parallel: 2 }), command({ input: { a: ['$/item'] } }), command({ input: '$/requst' }),
      command({ for_each: '$/results' }), command({ retry: { attempts: 0 } }), command({ compensation: {} }),
      command({ when: { pointer: '$/request' } }), command({ when: { pointer: '$/request', equals: 1, not_equals: 2 } }),
      workflow({ ...first, retry }), workflow({ name: 'a', wait: 'go', otherwise: 1 }),
      workflow(first, { select: '$/results/a', cases: { x: [] } }), workflow(first, { select: '$/request', cases: {} }),
      { ...workflow(first), concurrency: {} },
      { ...workflow(first), terminal_compensation: { subject: 's', if_warned: true } },
    ],
  },
  report: {
    marks: ['name', 'app'],
    folders: ['reporting/examples', 'reporting/examples/funds'],
    seeds: [
      report({ $schema: 's', concurrency_policy: 'skip', parameters: {
        a: { type: 'text', default: 'x', description: 'd' }, b: { type: 'number', default: '0.5' },
        c: { default: '2026-03-31', type: 'date' } } }),
      source({ format: 'csv', encoding: 'utf-16', decimal: 'comma', date_order: 'dmy', totals: 'skip',
               where: 'a > 0', tolerate: 1, allow_empty: true, wait: '1h', settle: '0s' }),
      source({ columns: { A: { type: 'date', as: 'day' } },
               unpivot: { name: 'n', value: { as: 'v', type: 'text' }, columns: ['B'] } }),
      report({ checks: { a: 'select 1', b: { sql: 'select 2', level: 'warn' } } }),
      report({ split: { workunits: 2, by: 'a' },
               queries: { p: { sql: 'select 1', per_workunit: true, keep: false }, q: { file: 'q.sql' } } }),
      report({ app: 'ore', market_data: { file: 'm.txt', format: 'ore_market' },
               ore: { template: 't', analytics: ['npv'], outputs: ['x.csv'], files: { marketDataFile: 'market_data' } } }),
      source({ format: 'sqlite', query: 'select 1' }),
      report({ trades: { file: 'p.xml', format: 'ore_portfolio' }, market_data: { file: 'm.txt', format: 'ore_market' },
               sources: { earlier: { report: 'other', table: 'q', parameters: { book: 'A' } } } }),
      { name: 'r', app: 'sql', queries: { q: 'select 1' },
        run: { pre_processing: 'substitute', prepared_input: 'p.tgz', post_processing: 'ignore' } },
      report({ schedule: { cron: '0 0 * * *', time_zone: 'UTC', catch_up: 'all', catch_up_limit: 2, calendars: ['c'] } }),
      report({ deliver: [{ folder: 'a/b', subject: 's.t', formats: ['csv'] }] }), report({ deliver: { folder: '.' } }),
      shown({ title: 'T', description: 'd', rows: 1, figures: true, columns: {
        a: { label: 'L', unit: 'u', format: 'number', decimals: 2, thousands: true, scale: 'millions', total: true } } }),
      shown({ charts: [{ type: 'bar', title: 'T', x: 'a', y: 'b', by: 'c' }, { type: 'line', x: 'a', y: ['b', 'c'] },
                       { type: 'histogram', x: 'a', bins: 5 }] }),
    ],
    bad: [
      { name: 'r' }, { name: 'r', app: 'sql', queries: { q: 'select 1' } }, report({ typo: 1 }), report({ name: 'a b' }),
      report({ queries: {} }), report({ queries: { sqlite_a: 'select 1' } }), report({ concurrency_policy: 'wait' }),
      report({ run: { pre_processing: 'substitute' } }), report({ run: { prepared_input: 'p.tgz' } }),
      report({ schedule: {} }), report({ schedule: { cron: '0 0 * * *', catch_up_limit: 1 } }),
      report({ parameters: { as_of: { type: 'date' } } }), report({ parameters: { a: { type: 'number', default: 'x' } } }),
      source({ file: '../t.csv' }), source({ columns: {} }), source({ columns: { A: 'money' } }), source({ format: 'sqlite' }),
      source({ parameters: {} }), source({ report: 'other', table: 'q' }),
      shown({ charts: [{ type: 'bar', x: 'a' }] }),
      shown({ columns: { a: { format: 'percent', scale: 'millions' } } }),
    ],
  },
};

const text = JSON.stringify;

/**
 * What a schema cannot express: the rule as the manual has it, the validator's words for it, and for
 * each kind that has the rule, a definition that breaks it.
 * @type {{rule: string, message: RegExp, workflow?: string, report?: string}[]}
 */
export const beyond = [
  { rule: 'a member is given once', message: /twice/,
    workflow: text(workflow(first)).replace('{', '{"type":"u",'),
    report: text(report({})).replace('{', '{"name":"u",') },
  { rule: 'a whole number has no point or exponent', message: /whole number .*\.0$/,
    workflow: text(command({ retry })).replace('3', '3.0') },
  { rule: 'text has no NUL and no half of a surrogate pair', message: /no NUL/,
    workflow: text(workflow({ name: 'a', fail: '\0' })), report: text(source({ where: 'a\0' })) },
  { rule: 'limits on bytes, on depth and on totals', message: /bytes|too deeply|in all/,
    workflow: text(workflow({ name: 'a', fail: 'é'.repeat(4096) })), report: text(source({ file: 'é'.repeat(1024) })) },
  { rule: 'the longest that a duration may be', message: /"3651d"|must be at most \d+[mh]$/,
    workflow: text(command({ deadline: '3651d' })), report: text(source({ wait: '13h' })) },
  { rule: 'a workflow has a step outside its empty cases', message: /at least one step/,
    workflow: text(workflow({ select: '$/request', cases: { x: [] } })) },
  { rule: 'no chain has two steps of one name', message: /is also the name of/, workflow: text(workflow(first, first)) },
  { rule: 'a pointer names a result that an earlier step gives', message: /needs the result/,
    workflow: text(command({ input: '$/results/a' })) },
  { rule: 'a workflow does not start itself, nor a report read itself', message: /in a cycle|must be another report/,
    workflow: text(workflow({ name: 'a', workflow: 't' })), report: text(report({ trades: { report: 'r', table: 'q' } })) },
  { rule: 'each name makes a name in SQL, and its own', message: / in SQL/,
    report: text(source({ columns: { 'A b': 'text', a_b: 'text' } })) },
  { rule: 'a cron can fire, and a zone, an encoding or a day exists',
    message: /^schedule\.(cron|time_zone): (?!must be a string|is required)|iconv|must be a date .*"\d{4}-/,
    report: text(report({ schedule: { cron: '0 0 30 2 *' } })) },
  { rule: 'SQL is one SELECT, with parameters that are declared',
    message: /^(checks|queries|.*\.(where|query))\b.*(syntax error|unrecognized token|incomplete input|unknown parameter|SELECT)/,
    report: text(report({ checks: { a: 'select :a' } })) },
  { rule: 'the queries suit the split and the app, and one is kept', message: /per_workunit|one that is kept/,
    report: text(report({ split: { workunits: 2 } })) },
  { rule: "ORE's files name the report's sources", message: /must name sources of the report/,
    report: text(report({ app: 'ore', ore: { template: 't', files: { a: 'b' } } })) },
  { rule: "the format of a date in a file's name", message: /must write the date as/,
    report: text(source({ file: '{as_of:%Q}.csv' })) },
];
