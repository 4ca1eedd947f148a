// Requests to the server. The secret is in localStorage, which belongs to one origin, port and all:
// a cookie would also go to whatever listens on another port of this machine.

const PATIENCE_MS = 15_000;

/** Its code is the contract's, or else "signed_out" or "away". */
export class Refusal extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** Takes a link from `engine-ctl ui`, or the secret alone. @param {string} text */
export function signIn(text) {
  const secret = text.match(/\b[0-9a-f]{64}\b/)?.[0];
  if (secret) localStorage.setItem('secret', secret);
  return secret !== undefined;
}

export const signOut = () => localStorage.removeItem('secret');

/** @param {string} path @param {object | string} body @param {AbortSignal} [signal] */
async function post(path, body, signal) {
  const secret = localStorage.getItem('secret');
  if (!secret) throw new Refusal('signed_out', '');
  const response = await fetch(path, {
    method: 'POST',
    headers: { Authorization: `Bearer ${secret}`, 'Content-Type': 'application/json' },
    body: typeof body === 'string' ? body : JSON.stringify(body),
    signal,
  }).catch(() => null);
  if (response?.ok) return response;
  if (response?.status === 401)
    throw new Refusal('signed_out', 'The secret that this browser has is not this server’s.');
  const refusal = await response?.json().catch(() => null);
  throw new Refusal(refusal?.code ?? 'away', refusal?.message ?? 'The server does not answer.');
}

/**
 * The answer, with the text that it came as for whatever must be shown exactly.
 * @template {keyof Answers} Subject
 * @param {Subject} subject
 * @param {object | string} [body]
 * @returns {Promise<Answers[Subject] & {json: string}>}
 */
export async function ask(subject, body = {}) {
  const json = await (await post(`api/${subject}`, body, AbortSignal.timeout(PATIENCE_MS))).text();
  return { ...JSON.parse(json), json };
}

/**
 * Null where the request is refused with that code, for a part that a page can do without.
 * @template T
 * @param {string} code
 * @param {Promise<T>} answer
 */
export const unless = (code, answer) =>
  answer.catch((error) => (error.code === code ? null : Promise.reject(error)));

/** Saves a report's results. @param {{report_instance_id: string, format: string, table?: string}} order */
export async function download(order) {
  const response = await post('download', order);
  const link = document.createElement('a');
  link.download = decodeURIComponent(
    response.headers.get('Content-Disposition')?.split("''")[1] ?? '',
  );
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
