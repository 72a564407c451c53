import { sql } from 'kysely';
import { closeCases, syncConcerns } from '../cases/cases.ts';
import type { CaseDetails } from '../cases/kinds.ts';
import type { Tx } from '../platform/transaction.ts';
import type { Divergence } from './judge.ts';

const KIND = 'statement-divergence';

/** Records those that no earlier file has shown, and gives them. */
export async function recordDivergences(tx: Tx, divergences: readonly Divergence[]): Promise<Divergence[]> {
  if (divergences.length === 0) return [];
  return tx.db
    .insertInto('divergences')
    .values(divergences.map((divergence) => ({ ...divergence, foundAt: tx.now })))
    .onConflict((conflict) => conflict.doNothing())
    .returning(['kind', 'requestId', 'paymentId', 'sales', 'amountCents'])
    .execute();
}

/** One case for each request, which tells of all its divergences. It replaces one that told of fewer. */
export async function raiseDivergences(tx: Tx, fresh: readonly Divergence[]): Promise<void> {
  if (fresh.length === 0) return;
  const { rows } = await sql<CaseDetails[typeof KIND] & { subject: string }>`
    select coalesce(payment_id::text, request_id) as subject, request_id, array_agg(distinct kind) as kinds, max(amount_cents) as amount_cents
    from divergences where request_id = any(${fresh.map(({ requestId }) => requestId)}) group by 1, 2
  `.execute(tx.db);
  await syncConcerns(
    tx,
    rows.map(({ subject, ...details }) => ({ subject, from: KIND, to: { kind: KIND, subject, details } })),
  );
}

/** A sale that was only missing, and that a later file shows, needs nobody any more. */
export async function closeFoundAbsences(tx: Tx): Promise<void> {
  const { rows } = await sql<{ subject: string }>`
    select subject from cases
    where kind = ${KIND} and status = 'open' and details -> 'kinds' = '["confirmed-not-charged"]'
      and subject in (select payment_id::text from file_sales where is_sale)
  `.execute(tx.db);
  await closeCases(
    tx,
    rows.map(({ subject }) => ({ kind: KIND, subject })),
  );
}
