import { randomInt } from 'node:crypto';
import type { Context } from './context.ts';
import { type Limit, takeSlot } from './limiter.ts';
import type { Outcome, Request } from './outbound.ts';
import { plus, SECOND } from './time.ts';
import { type Tx, transact, transactPersistently } from './transaction.ts';

export interface Attempt {
  /** New for each attempt, and fit to serve as a request id. */
  id: string;
  /** When the row counts as abandoned: later than the call can end, so a lease never cuts one short. */
  leaseUntil: Date;
}

export interface UnsafeCall<Claim, Result> {
  limit: Limit;
  /** Marks the row as being sent and gives the request, or nothing if it must not be sent now. */
  claim: (tx: Tx, attempt: Attempt) => Promise<Claim | undefined>;
  /** Writes the outcome. It may run more than once, and long after the lease has ended. */
  record: (tx: Tx, outcome: Outcome, claim: Claim) => Promise<Result>;
}

/**
 * Makes a call that must not be repeated: slot, deadline, commit, call, outcome, in that order.
 * A crash at any point leaves either an unclaimed row, or a claimed one that turns ambiguous.
 */
export async function callOnce<Claim extends { request: Request }, Result>(
  ctx: Context,
  unsafe: UnsafeCall<Claim, Result>,
): Promise<Result | undefined> {
  const slot = await takeSlot(ctx, unsafe.limit);
  const { timeout } = unsafe.limit;
  const attempt = {
    id: newRequestId(),
    leaseUntil: plus(ctx.now(), timeout + Math.max(timeout / 4, SECOND)),
  };

  let claim: Claim | undefined;
  try {
    claim = await transact(ctx, (tx) => unsafe.claim(tx, attempt));
  } finally {
    if (!claim) slot.cancel();
  }
  if (!claim) return undefined;

  const outcome = await slot.call(claim.request);
  return transactPersistently(ctx, (tx) => unsafe.record(tx, outcome, claim));
}

// Crockford's base 32: no letter that a person could take for another.
const ALPHABET = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';

export const REQUEST_ID_PREFIX = 'VG';

/** Twenty letters and digits, the most that Cielo carries through to its daily file. */
export function newRequestId(): string {
  return REQUEST_ID_PREFIX + Array.from({ length: 18 }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
}
