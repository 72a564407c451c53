import { sql } from 'kysely';
import { closeCases, replaceCases } from '../../cases/cases.ts';
import { newCase } from '../../cases/kind.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import { type DivergenceDetails, STATEMENT_DIVERGENCE } from './divergence-case.ts';
import type { Divergence, Finding } from './finding.ts';

/** Records those that no earlier file has shown, and gives them. */
export async function recordDivergences(tx: Tx, divergences: readonly Divergence[]): Promise<Divergence[]> {
  if (divergences.length === 0) return [];
  const added = await tx.db
    .insertInto('divergences')
    .values(
      divergences.map(({ kind, requestId, paymentId, tid, sales, amountCents }) => ({
        kind,
        requestId,
        paymentId,
        tid,
        sales,
        amountCents,
        foundAt: tx.now,
      })),
    )
    .onConflict((conflict) => conflict.doNothing())
    .returning(['kind', 'requestId'])
    .execute();
  return divergences.filter((one) =>
    added.some(({ kind, requestId }) => kind === one.kind && requestId === one.requestId),
  );
}

/** One case for each request, which tells of all its divergences. It replaces one that told of fewer. */
export async function raiseDivergences(tx: Tx, fresh: readonly { requestId: string }[]): Promise<void> {
  if (fresh.length === 0) return;
  const { rows } = await sql<DivergenceDetails & { subject: string }>`
    select coalesce(payment_id::text, request_id) as subject, request_id, array_agg(distinct kind) as kinds, max(amount_cents) as amount_cents,
      json_agg(json_build_object('kind', kind, 'amountCents', amount_cents) order by id) as shown
    from divergences where request_id = any(${fresh.map(({ requestId }) => requestId)}) group by 1, 2
  `.execute(tx.db);
  await replaceCases(
    tx,
    rows.map(({ subject, ...details }) => ({
      subject,
      from: STATEMENT_DIVERGENCE,
      to: newCase({ kind: STATEMENT_DIVERGENCE, subject, details }),
    })),
  );
}

/** A sale that was only missing, and that the loaded file shows, needs nobody any more. */
export async function absencesExplained(tx: Tx): Promise<Finding[]> {
  const { rows } = await sql<Finding>`
    select 'absence-explained' as kind, details ->> 'requestId' as request_id, subject as payment_id, null as tid,
      (details ->> 'amountCents')::bigint as amount_cents, 1 as sales, null as detail
    from cases
    where kind = ${STATEMENT_DIVERGENCE.name} and status = 'open' and details -> 'kinds' = '["confirmed-not-charged"]'
      and subject in (select payment_id::text from file_sales where is_sale)
  `.execute(tx.db);
  return rows;
}

/** Call it before the same file's divergences are raised. */
export function closeAbsences(tx: Tx, findings: readonly Finding[]): Promise<void> {
  const explained = findings.filter(({ kind }) => kind === 'absence-explained');
  return closeCases(
    tx,
    explained.map(({ paymentId }) => ({ kind: STATEMENT_DIVERGENCE, subject: paymentId as string })),
  );
}
