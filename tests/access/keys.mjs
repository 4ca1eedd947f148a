// Usage: node keys.mjs FOLDER. Writes fresh nkeys, credentials, and the brokers' configurations that
// trust them, as nsc would.
import { generateKeyPairSync, sign } from 'node:crypto';
import { writeFileSync } from 'node:fs';

/** @typedef {{public: string, seed: string, signer: import('node:crypto').KeyObject}} Key */

/** @param {number[]} bytes @returns {string} their base32, with their CRC-16 */
function spell(bytes) {
  let crc = 0;
  for (const byte of bytes) {
    crc ^= byte << 8;
    for (let bit = 0; bit < 8; bit++) crc = ((crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
  }
  const bits = [...bytes, crc & 255, crc >> 8].map((byte) => byte.toString(2).padStart(8, '0'));
  return bits
    .join('')
    .replace(/.{1,5}/g, (five) => 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'[parseInt(five.padEnd(5, '0'), 2)]);
}

/** @param {'O' | 'A' | 'U'} kind @returns {Key} */
function makeKey(kind) {
  const signer = generateKeyPairSync('ed25519').privateKey;
  const { d = '', x = '' } = signer.export({ format: 'jwk' });
  const letter = kind.charCodeAt(0) - 65;
  return {
    public: spell([letter << 3, ...Buffer.from(x, 'base64url')]),
    seed: spell([(18 << 3) | (letter >> 2), (letter & 3) << 6, ...Buffer.from(d, 'base64url')]),
    signer,
  };
}

/** @param {Key} issuer @param {Key} subject @param {object} nats @param {object} more @returns {string} */
function token(issuer, subject, nats, more = {}) {
  const claims = { iat: 1, iss: issuer.public, sub: subject.public, nats: { ...nats, version: 2 }, ...more };
  const text = [{ typ: 'JWT', alg: 'ed25519-nkey' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${text}.${sign(null, Buffer.from(text), issuer.signer).toString('base64url')}`;
}

const [operator, account, user, stranger] = [makeKey('O'), makeKey('A'), makeKey('U'), makeKey('U')];
const unlimited = { subs: -1, data: -1, payload: -1 };

/** @param {object} more @returns {string} */
const credentials = (more) => `-----BEGIN NATS USER JWT-----
${token(account, user, { type: 'user', ...unlimited }, more)}
------END NATS USER JWT------

-----BEGIN USER NKEY SEED-----
${user.seed}
------END USER NKEY SEED------
`;

const files = {
  'user.nk': `${user.seed}\n`,
  'stranger.nk': `${stranger.seed}\n`,
  'nkey.conf': `authorization { users: [{ nkey: ${user.public} }] }\n`,
  'user.creds': credentials({}),
  'expired.creds': credentials({ exp: 2 }),
  'creds.conf': `operator: "${token(operator, operator, { type: 'operator' })}"
resolver: MEMORY
resolver_preload { ${account.public}: "${token(operator, account, { type: 'account', limits: { ...unlimited, conn: -1 } })}" }
`,
};
for (const [name, text] of Object.entries(files)) writeFileSync(`${process.argv[2]}/${name}`, text);
