import { isDeepStrictEqual as same } from 'node:util';
import { sql } from 'kysely';
import { contentsOf, erase as eraseOrder, hasEnded as orderHasEnded } from '../../orders/erased.ts';
import type { StoredOrder } from '../../orders/order.ts';
import { searchTermsOf } from '../../orders/search.ts';
import { lockAndChangeOrders } from '../../orders/store.ts';
import { erase as erasePayment, hasEnded as paymentHasEnded } from '../../payments/erased.ts';
import { SHOP_CHANNEL } from '../../payments/shop-events.ts';
import { lockAndChangePayments } from '../../payments/store.ts';
import { updateOf, withWrites, writeTogether } from '../../platform/db/rows.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import { ERASED } from '../../platform/erased.ts';
import type { ChangeOptions } from '../../records/writer.ts';
import { partiesIn } from './find.ts';
import { closeMarksOf, customerOf, type Details, masked, matcherOf, withTexts } from './marks.ts';

// Erases orders and payments, with all that is filed under them. One that has not ended is left as it is.

/** The people whom each erased order or payment named, by its code or id. */
type People = Map<string, Details[]>;

/** Gives the codes of those that it erased. */
export async function eraseOrders(
  tx: Tx,
  codes: readonly string[],
  options?: ChangeOptions,
): Promise<string[]> {
  const people: People = new Map();
  const orders = await lockAndChangeOrders(
    tx,
    codes,
    (order) => {
      if (!orderHasEnded(order)) return order;
      const destinations = contentsOf(order).map(({ freight }) => ({ address: freight?.address ?? null }));
      people.set(order.code, [...partiesIn(order), ...destinations]);
      return eraseOrder(order, tx.now);
    },
    options,
  );
  const erased = orders.filter(({ code }) => people.has(code));
  if (erased.length === 0) return [];
  await resetSearchTerms(tx, erased);
  await sql`update inbox set body = '' where order_code = any(${[...people.keys()]}::text[]) and body <> ''`.execute(
    tx.db,
  );
  await eraseFiledUnder(tx, 'order', people);
  return [...people.keys()];
}

/** Gives the ids of those that it erased. */
export async function erasePayments(
  tx: Tx,
  ids: readonly string[],
  options?: ChangeOptions,
): Promise<string[]> {
  const people: People = new Map();
  await lockAndChangePayments(
    tx,
    ids,
    (payment) => {
      if (!paymentHasEnded(payment)) return payment;
      people.set(payment.id, [customerOf(payment)]);
      return erasePayment(payment, tx.now);
    },
    options,
  );
  const erased = [...people.keys()];
  if (erased.length === 0) return [];
  await sql`
    delete from outbox where channel = ${SHOP_CHANNEL} and topic = any(${erased}::text[]) and sent_at is not null
  `.execute(tx.db);
  await eraseFiledUnder(tx, 'payment', people);
  return erased;
}

/** Terms are only ever added, so each order starts again as if it were new. */
async function resetSearchTerms({ db }: Tx, orders: readonly StoredOrder[]): Promise<void> {
  const seqs = orders.map(({ seq }) => seq);
  await sql`delete from order_terms where seq = any(${seqs}::bigint[])`.execute(db);
  const terms = searchTermsOf(orders.map((after) => ({ before: { ...after, facts: null }, after })));
  await sql`
    with written as (select code::text as key, seq from orders where seq = any(${seqs}::bigint[])) ${withWrites([terms])} select
  `.execute(db);
}

/** The fields of a case that quote an outside system or the order. */
const QUOTING = ['answer', 'customer', 'address', 'name'];

/**
 * An outside system's words go whole, since they may give the person in any form. An operator's reason
 * is part of the audit, and loses only the person.
 */
async function eraseFiledUnder({ db }: Tx, entity: 'order' | 'payment', people: People): Promise<void> {
  const subjects = [...people.keys()];
  const withoutThem = (text: string | null, subject: string): string | null =>
    text && masked(text, matcherOf((people.get(subject) ?? []).flatMap(closeMarksOf)));

  const cases = await db
    .selectFrom('cases')
    .select(['id', 'subject', 'details', 'closeReason'])
    .where((eb) => eb('subject', '=', eb.fn.any(eb.val(subjects))))
    .orderBy('id')
    .forUpdate()
    .execute();
  const subjectOfCase = new Map(cases.map(({ id, subject }) => [String(id), subject]));
  const { rows: history } = await sql<{
    id: number;
    entity: string;
    subject: string;
    detail: string;
    operator: string | null;
  }>`
    select id, entity, subject, detail, operator from history
    where detail is not null and (entity = ${entity} and subject = any(${subjects}::text[])
      or entity = 'case' and subject = any(${[...subjectOfCase.keys()]}::text[]))
  `.execute(db);

  const erasedCases = cases.map((found) => {
    const details = withTexts(found.details, (text, key) => (QUOTING.includes(key) ? ERASED : text));
    const closeReason = withoutThem(found.closeReason, found.subject);
    return [found, { ...found, closeReason, ...(!same(details, found.details) && { details }) }] as const;
  });
  const erasedHistory = history.map((row) => {
    const subject = row.entity === 'case' ? (subjectOfCase.get(row.subject) as string) : row.subject;
    return [row, { ...row, detail: row.operator ? withoutThem(row.detail, subject) : null }] as const;
  });
  await writeTogether(db, [
    updateOf('cases', 'id', erasedCases),
    updateOf('history', 'id', erasedHistory),
    // An alert is kept in words. One that is still to be sent keeps its title and its subject.
    cases.length === 0
      ? undefined
      : sql`
        update outbox set payload = (payload::jsonb || jsonb_build_object('lines', array[payload ->> 'subject']))::json
        where case when channel <> ${SHOP_CHANNEL} then payload ->> 'subject' = any(${[...subjectOfCase.values()]}::text[]) end`,
  ]);
}
