import type { RawBuilder } from 'kysely';
import { sql } from 'kysely';
import { closeCases } from '../../cases/cases.ts';
import type { Database } from '../../platform/db/database.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import { STATEMENT_DIVERGENCE } from '../statements/divergence-case.ts';
import { raiseDivergences, recordDivergences } from '../statements/divergences.ts';
import { UNCAPTURED } from '../states.ts';
import { ABSENCES } from './differences.ts';
import type { Movement } from './movements.ts';

// A request has one case at a time, which tells of all its divergences so far.

/** For a query on `divergences`: selects the cases that told of one as it now is. */
const CASES_OF_DIVERGENCE: RawBuilder<unknown> = sql`
  select told.* from cases as told
  where told.kind = ${STATEMENT_DIVERGENCE.name} and told.opened_at >= coalesce(divergences.changed_at, divergences.found_at)
    and told.subject = coalesce(divergences.payment_id::text, divergences.request_id) collate "default"`;

/** To follow such a query's `from`. Joins, as `told`, the first of those cases that a person closed, or else the newest. */
export const JOIN_EXPLANATION = sql`left join lateral (
  select id as case_id, status = 'open' as is_case_open, closed_at, closed_by, close_reason from (${CASES_OF_DIVERGENCE}) as cases
  order by closed_by is null, case when closed_by is null then -id else id end limit 1) as told on true`;

/** Opens a case for each difference that is new, that has changed in amount, or that is back after its case ended by itself. */
export async function raiseDifferences(tx: Tx, movements: readonly Movement[]): Promise<void> {
  const found = movements.flatMap(({ requestId, paymentId, tid, differences, divergenceCents }) =>
    differences.map(({ kind, sales, cents }) => ({
      kind,
      sales,
      requestId,
      paymentId,
      tid,
      amountCents: Math.abs(cents),
      divergenceCents: cents === 0 ? null : divergenceCents,
      detail: null,
    })),
  );
  if (found.length === 0) return;
  const fresh = await recordDivergences(tx, found);
  const records = sql`json_to_recordset(${JSON.stringify(found)}) as found ("requestId" text, kind text, sales integer, "divergenceCents" bigint)`;
  const isFound = sql`(divergences.request_id, divergences.kind, divergences.sales) = ("requestId", found.kind, found.sales)`;
  await sql`
    update divergences set cents = "divergenceCents", changed_at = case when cents is not null then ${tx.now}::timestamptz end
    from ${records} where ${isFound} and "divergenceCents" is not null and cents is distinct from "divergenceCents"`.execute(
    tx.db,
  );
  const { rows: untold } = await sql<{ requestId: string }>`
    select request_id from divergences join ${records} on ${isFound}
    where not exists (${CASES_OF_DIVERGENCE} and (status = 'open' or closed_by is not null))`.execute(tx.db);
  await raiseDivergences(tx, [...fresh, ...untold]);
}

/**
 * A file that shows a further reversal, or the capture of an authorization, has Vigia ask the acquirer, whose answer brings the record
 * up to date. So such a difference waits for its own case until those questions end. Gives that time for each movement that waits.
 */
export async function waitsForQuestions(
  db: Database,
  movements: readonly Movement[],
  now: Date,
): Promise<Map<Movement, Date>> {
  const unrecorded = movements.filter(
    ({ recordedCents, standing }) => recordedCents === 0 && standing === 'differs',
  );
  const paymentIds = unrecorded.flatMap(({ paymentId }) => paymentId ?? []);
  if (paymentIds.length === 0) return new Map();
  const { rows } = await sql<{ subject: string; recheckUntil: Date; isHeld: boolean }>`
    select subject, recheck_until, (select state = any(${UNCAPTURED}) from payments where payments.id = subject::uuid) as is_held from calls
    where kind = 'sale' and state <> 'replaced' and subject = any(${paymentIds}) and recheck_until > ${now}`.execute(
    db,
  );
  return new Map(
    rows.flatMap(({ subject, recheckUntil, isHeld }) => {
      const mayWait = ({ paymentId, type }: Movement): boolean =>
        paymentId === subject && (isHeld || type === 'refund');
      return unrecorded.some(mayWait)
        ? movements.filter(mayWait).map((movement) => [movement, recheckUntil] as const)
        : [];
    }),
  );
}

/** A case needs nobody once files have shown all that was absent, and a person has explained the rest. */
export async function closeEndedAbsences(tx: Tx, paymentIds: string[]): Promise<void> {
  if (paymentIds.length === 0) return;
  const { rows } = await sql<{ subject: string }>`
    select subject from cases
    where kind = ${STATEMENT_DIVERGENCE.name} and status = 'open' and subject = any(${paymentIds})
      and not exists (
        select from divergences where request_id = cases.details ->> 'requestId'
          and not exists (${CASES_OF_DIVERGENCE} and closed_by is not null)
          and (divergences.kind <> all(${ABSENCES}) or exists (
            select from unsettled_movements as unsettled
            where (unsettled.request_id, unsettled.kind, unsettled.sales) = (divergences.request_id, divergences.kind, divergences.sales))))
  `.execute(tx.db);
  await closeCases(
    tx,
    rows.map(({ subject }) => ({ kind: STATEMENT_DIVERGENCE, subject })),
  );
}
