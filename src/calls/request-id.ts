import { hash, randomBytes } from 'node:crypto';

// Crockford's base 32: no letter that a person could take for another.
const ALPHABET = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';

export const REQUEST_ID_PREFIX = 'VG';

/** Twenty letters and digits. An acquirer may not carry a longer id through to its daily file. */
export function newRequestId(): string {
  return requestIdFrom(randomBytes(18));
}

/** The same for the same name, in any release and whatever the database has forgotten. */
export function requestIdFor(name: string): string {
  return requestIdFrom(hash('sha256', name, 'buffer').subarray(0, 18));
}

function requestIdFrom(bytes: Buffer): string {
  return REQUEST_ID_PREFIX + Array.from(bytes, (byte) => ALPHABET[byte % ALPHABET.length]).join('');
}
