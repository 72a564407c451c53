import { findPayments } from '../payments/queries.ts';
import { absenceProven, chargeRevealed } from '../payments/statement-rules.ts';
import { changePayments } from '../payments/store.ts';
import type { Tx } from '../platform/transaction.ts';
import { absentPayments } from './absence.ts';
import { raiseDivergences, recordDivergences } from './divergences.ts';
import { type Divergence, judge } from './judge.ts';
import { suspects } from './match.ts';

export const LISTED = 50_000;

export interface Differences {
  cancelled: number;
  divergenceCount: number;
  /** The first `LISTED`. */
  divergences: Pick<Divergence, 'kind' | 'requestId'>[];
}

/** Judges the loaded file against the payments, and acts on what is new. */
export async function settleDifferences(tx: Tx, covers: string[]): Promise<Differences> {
  const differences: Differences = { cancelled: 0, divergenceCount: 0, divergences: [] };
  // A file full of divergences would hold a line of log for each until it commits. The summary is enough.
  const unlogged = (): Tx => ({ ...tx, logs: [] });

  async function take(divergences: Divergence[]): Promise<void> {
    differences.divergenceCount += divergences.length;
    differences.divergences.push(
      ...divergences
        .slice(0, LISTED - differences.divergences.length)
        .map(({ kind, requestId }) => ({ kind, requestId })),
    );
    const fresh = await recordDivergences(tx, divergences);
    const charged = fresh.filter(
      ({ kind }) => kind === 'charged-not-confirmed' || kind === 'duplicate-charge',
    );
    await changePayments(
      unlogged(),
      charged.flatMap(({ paymentId }) => paymentId ?? []),
      (payment) => chargeRevealed(payment, tx),
    );
    await raiseDivergences(unlogged(), fresh);
  }

  for await (const batch of suspects(tx)) {
    const payments = await findPayments(
      tx.db,
      batch.flatMap(({ paymentId }) => paymentId ?? []),
    );
    await take(
      batch.flatMap((suspect) =>
        judge(
          suspect,
          payments.find(({ id }) => id === suspect.paymentId),
        ),
      ),
    );
  }
  for await (const batch of absentPayments(tx, covers)) {
    const escalated = batch.filter(({ state }) => state === 'escalated').map(({ id }) => id);
    differences.cancelled += (
      await changePayments(unlogged(), escalated, (payment) => absenceProven(payment, tx))
    ).length;
    const confirmed = batch.filter(({ state }) => state === 'confirmed');
    await take(
      confirmed.map(({ id, requestId, amountCents }) => ({
        kind: 'confirmed-not-charged',
        requestId,
        paymentId: id,
        sales: 1,
        amountCents,
      })),
    );
  }
  return differences;
}
