import { type RawBuilder, sql } from 'kysely';
import type { Database } from '../../platform/db/database.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import { storable } from '../../platform/text.ts';
import { CODE_FIELD, codePattern, codesIn, cutOrders, textOf } from './raw-text.ts';

// PIED goes on sending an order after it was erased. Such an event is read like any other, since it may show a
// reversal, and its body goes in the same statement. Its row stays, as a sign of life.

const ERASURE_LOCK = 14_001;

/** Erasures take turns, and each waits for the events that are being set aside. Take it before any other lock. */
export async function lockForErasure(tx: Tx): Promise<void> {
  await sql`select pg_advisory_xact_lock(${ERASURE_LOCK})`.execute(tx.db);
}

/** The codes that the body of an inbox row gives. */
export const CODES_IN_BODY = sql`array(
  select found[1] from regexp_matches(encode(body, 'escape'), ${CODE_FIELD}, 'g') as found)`;

/** An inbox row's body, or nothing if it is about an erased order. With no code, as for a budget, the body tells. */
export function bodyUnlessErased(code: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`case when (
    select bool_or(erased_at is not null) from orders
    where code = any(case when ${code} is null then ${CODES_IN_BODY} else array[${code}] end)
  ) then '' else body end`;
}

export async function replaceBody(db: Database, id: string, body: Buffer): Promise<void> {
  await db.updateTable('inbox').set({ body }).where('id', '=', id).execute();
}

/** For an event that cannot be read, and that may hold other orders too. */
export async function cutErasedOrders(tx: Tx, id: string): Promise<void> {
  await sql`select pg_advisory_xact_lock_shared(${ERASURE_LOCK})`.execute(tx.db);
  const event = await tx.db.selectFrom('inbox').select('body').where('id', '=', id).executeTakeFirst();
  if (!event) return;
  const erased = await tx.db
    .selectFrom('orders')
    .select('code')
    .where((eb) => eb('code', '=', eb.fn.any(eb.val(codesIn(storable(textOf(event.body)))))))
    .where('erasedAt', 'is not', null)
    .execute();
  if (erased.length === 0) return;
  const pattern = new RegExp(codePattern(erased.map(({ code }) => code)), 'g');
  await replaceBody(
    tx.db,
    id,
    cutOrders(event.body, pattern, () => true),
  );
}
