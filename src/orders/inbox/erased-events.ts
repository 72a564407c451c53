import { type RawBuilder, sql } from 'kysely';
import type { Tx } from '../../platform/db/transaction.ts';
import { ERASED } from '../../platform/erased.ts';

// PIED goes on sending an order after it was erased. Such an event is read like any other, since it may show a
// reversal, and its body goes in the same statement. Its row stays, as a sign of life.

const ERASURE_LOCK = 14_001;

/** Erasures take turns, and each waits for the events that are being set aside. Take it before any other lock. */
export async function lockForErasure(tx: Tx): Promise<void> {
  await sql`select pg_advisory_xact_lock(${ERASURE_LOCK})`.execute(tx.db);
}

/** An inbox row's body, once it is done. Vigia never reads that of an event about no order, or about an erased one. */
export function bodyToKeep(code: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`case when ${code} is null or (select erased_at is not null from orders where code = ${code}) then '' else body end`;
}

/** An unreadable event that holds an erased order keeps only the codes of its orders, for a person to look up in PIED. */
export async function blankIfErased(tx: Tx, id: string, codes: readonly string[]): Promise<void> {
  await sql`select pg_advisory_xact_lock_shared(${ERASURE_LOCK})`.execute(tx.db);
  await sql`
    update inbox set body = ${Buffer.from([...codes, ERASED].join(' '))}
    where id = ${id} and exists (select from orders where code = any(${codes}) and erased_at is not null)
  `.execute(tx.db);
}
