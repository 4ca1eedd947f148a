// JSON as text. JSON.parse() turns 9007199254740993 into another number and 0.10 into 0.1, so a
// payload or a result is shown from its own characters. All of this takes valid JSON.

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s{}[\],:]+/g;

/** @param {string} token */
const opens = (token) => token === '{' || token === '[';
/** @param {string} token */
const closes = (token) => token === '}' || token === ']';

/**
 * The members of an object or the items of an array, as written.
 * @param {string | undefined} json
 * @returns {Map<string | number, string>}
 */
export function partsOf(json = '') {
  const parts = new Map();
  let depth = 0;
  let start = 0;
  /** @type {string | undefined} */
  let name;
  for (const { 0: token, index } of json.matchAll(TOKEN)) {
    if (depth === 1 && (token === ':' || token === ',' || closes(token))) {
      const text = json.slice(start, index).trim();
      if (token === ':') name = JSON.parse(text);
      else if (text) parts.set(name ?? parts.size, text);
      start = index + 1;
    }
    if (opens(token) && depth++ === 0) start = index + 1;
    if (closes(token)) depth--;
  }
  return parts;
}

/**
 * The tokens, with line breaks and indentation between them.
 * @param {string} json
 * @returns {{text: string, kind?: 'name' | 'string' | 'literal'}[]}
 */
export function layOut(json) {
  const tokens = json.match(TOKEN) ?? [];
  let depth = 0;
  const newLine = () => `\n${'  '.repeat(depth)}`;
  return tokens.map((text, i) => {
    if (opens(text)) return { text: (depth++, closes(tokens[i + 1]) ? text : text + newLine()) };
    if (closes(text)) return { text: (depth--, opens(tokens[i - 1]) ? text : newLine() + text) };
    if (text === ',') return { text: text + newLine() };
    if (text === ':') return { text: ': ' };
    return { text, kind: tokens[i + 1] === ':' ? 'name' : text[0] === '"' ? 'string' : 'literal' };
  });
}

/**
 * A request's body with one member that a person has typed, which goes as it was typed.
 * @param {object} members at least one
 * @param {string} name
 * @param {string} typed left out if blank
 */
export function withTyped(members, name, typed) {
  const body = JSON.stringify(members);
  if (!typed.trim()) return body;
  try {
    JSON.parse(typed);
  } catch (error) {
    throw new Error(
      `The ${name} is not JSON; text needs "quotes". ${/** @type {Error} */ (error).message}`,
    );
  }
  return `${body.slice(0, -1)},${JSON.stringify(name)}:${typed}}`;
}
