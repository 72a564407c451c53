import { sql } from 'kysely';
import { eraseAnswers } from '../calls/store.ts';
import { eraseChanges } from '../orders/change-store.ts';
import { erasedRoles, erase as eraseOrder, hasEnded as orderHasEnded } from '../orders/erased.ts';
import { knownContent } from '../orders/known-content.ts';
import { withContent } from '../orders/merge.ts';
import type { StoredOrder } from '../orders/order.ts';
import { eraseParties } from '../orders/parties.ts';
import { searchTermsOf } from '../orders/search.ts';
import { changeOrders, lockOrders } from '../orders/store.ts';
import { erase as erasePayment, hasEnded as paymentHasEnded } from '../payments/erased.ts';
import { SHOP_CHANNEL } from '../payments/shop-events.ts';
import { changePayments, lockPayments } from '../payments/store.ts';
import { withWrites } from '../platform/db/rows.ts';
import type { Tx } from '../platform/db/transaction.ts';
import { ERASED } from '../platform/erased.ts';
import type { Locking } from '../platform/rows/writer.ts';
import { isNamed, type Role } from '../ports/observation.ts';
import type { Details, IsTheirs } from './person.ts';

// Erases orders and payments, with all that is filed under them. One that has not ended is left as it is.

/** Erases those parties of each order that are the person, and every event but those to keep. Gives the codes that it changed. */
export async function eraseOrders(
  tx: Tx,
  codes: readonly string[],
  isTheirs: IsTheirs,
  keptEventIds: readonly string[],
  options?: Locking,
): Promise<string[]> {
  const ended = (await lockOrders(tx, codes, options)).filter(orderHasEnded);
  return eraseLockedOrders(tx, ended, isTheirs, keptEventIds);
}

/** The same, for orders that are known to have ended. */
export async function eraseLockedOrders(
  tx: Tx,
  ended: readonly StoredOrder[],
  isTheirs: IsTheirs,
  keptEventIds: readonly string[],
): Promise<string[]> {
  if (ended.length === 0) return [];
  const orders = await changeOrders(tx, ended, (order) => eraseOrder(order, isTheirs, tx.now));
  const erased = orders.map(({ code }) => code);

  // A party with neither a name nor a tax number goes with the present holder of its role.
  const isToGo = (code: string, role: Role, party: Details | null | undefined): boolean =>
    isTheirs(party) ||
    (!isNamed(party ?? null) &&
      orders.some((order) => order.code === code && erasedRoles(order).includes(role)));
  await eraseParties(tx.db, erased, (party) => isToGo(party.code, party.role, party));
  await eraseChanges(tx.db, erased, (code, billed) => isToGo(code, 'customer', billed));
  await eraseAnswers(tx.db, erased);
  await resetSearchTerms(tx, orders);
  await sql`
    update inbox set body = ''
    where order_code = any(${erased}::text[]) and body <> '' and id <> all(${keptEventIds}::uuid[])
  `.execute(tx.db);
  await eraseFiledUnder(tx, 'order', erased);
  return erased;
}

/** Gives the ids of those that it erased. */
export async function erasePayments(tx: Tx, ids: readonly string[], options?: Locking): Promise<string[]> {
  const erased: string[] = [];
  await changePayments(tx, await lockPayments(tx, ids, options), (payment) => {
    if (!paymentHasEnded(payment)) return payment;
    erased.push(payment.id);
    return erasePayment(payment, tx.now);
  });
  if (erased.length === 0) return [];
  await eraseAnswers(tx.db, erased);
  // Earlier releases kept the body of an event after the shop had taken it.
  await sql`
    delete from outbox where channel = ${SHOP_CHANNEL} and topic = any(${erased}::text[]) and sent_at is not null
  `.execute(tx.db);
  await eraseFiledUnder(tx, 'payment', erased);
  return erased;
}

/** Terms are only ever added, so each order starts again as if it were new, with all that is known of it. */
export async function resetSearchTerms({ db }: Tx, orders: readonly StoredOrder[]): Promise<void> {
  const seqs = orders.map(({ seq }) => seq);
  await sql`delete from order_terms where seq = any(${seqs}::bigint[])`.execute(db);
  const terms = searchTermsOf(
    orders.map((order) => {
      const { facts, baseline } = order;
      const known = facts && withContent(facts, () => knownContent(facts, baseline));
      return { before: { ...order, facts: null }, after: { ...order, facts: known } };
    }),
  );
  await sql`
    with written as (select code::text as key, seq from orders where seq = any(${seqs}::bigint[])) ${withWrites([terms])} select
  `.execute(db);
}

/**
 * Operators' reasons and the words of a step go whole, since they may give the person in any form. So do the answer
 * that an earlier release stored in a case, and the lines of an alert that it worded and has not sent.
 */
async function eraseFiledUnder(
  { db }: Tx,
  entity: 'order' | 'payment' | 'event',
  subjects: readonly string[],
): Promise<void> {
  await sql`
    with filed as (
      update cases set details = details - 'answer', close_reason = case when close_reason <> '' then ${ERASED} end
      where subject = any(${subjects}::text[]) returning id::text
    ), alerts as (
      update outbox set payload = jsonb_set(payload::jsonb, '{lines}', to_jsonb(array[payload ->> 'subject']), false)::json
      where due_at is not null and channel <> ${SHOP_CHANNEL} and payload ->> 'subject' = any(${subjects}::text[])
    )
    update history set message = null, detail = case when operator is not null then ${ERASED} end
    where num_nonnulls(detail, message) > 0 and (entity = ${entity} and subject = any(${subjects}::text[])
      or entity = 'case' and subject = any(array(select id from filed)))
  `.execute(db);
}

export async function eraseUnmergedEvents(tx: Tx, ids: readonly string[]): Promise<void> {
  // One that was waiting may have been merged meanwhile: into an order that is now erased, or into a new one.
  await sql`update inbox set body = '' where id = any(${ids}::uuid[]) and order_code is null`.execute(tx.db);
  await eraseFiledUnder(tx, 'event', ids);
}
