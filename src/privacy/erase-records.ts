import { isDeepStrictEqual as same } from 'node:util';
import { sql } from 'kysely';
import { eraseAnswers } from '../calls/store.ts';
import { erase as eraseOrder, hasEnded as orderHasEnded, partyIn } from '../orders/erased.ts';
import { knownContent } from '../orders/known-content.ts';
import { withContent } from '../orders/merge.ts';
import type { StoredOrder } from '../orders/order.ts';
import { searchTermsOf } from '../orders/search.ts';
import { changeOrders, lockOrders } from '../orders/store.ts';
import { erase as erasePayment, hasEnded as paymentHasEnded } from '../payments/erased.ts';
import { SHOP_CHANNEL } from '../payments/shop-events.ts';
import { changePayments, lockPayments } from '../payments/store.ts';
import { updateOf, withWrites, writeTogether } from '../platform/db/rows.ts';
import type { Tx } from '../platform/db/transaction.ts';
import { ERASED } from '../platform/erased.ts';
import type { Locking } from '../platform/rows/writer.ts';
import { billedIn, type Side, sidesOf } from './details.ts';
import type { IsTheirs } from './find.ts';
import { withoutTexts } from './mentions.ts';

// Erases orders and payments, with all that is filed under them. One that has not ended is left as it is.

/** Erases those parties of each order that are the person, and every event but those to keep. Gives the codes that it changed. */
export async function eraseOrders(
  tx: Tx,
  codes: readonly string[],
  isTheirs: IsTheirs,
  keptEventIds: readonly string[],
  options?: Locking,
): Promise<string[]> {
  const isBilledToThem = new Map<string, boolean>();
  const orders = await changeOrders(tx, await lockOrders(tx, codes, options), (order) => {
    if (!orderHasEnded(order)) return order;
    isBilledToThem.set(order.code, isTheirs(partyIn(order, 'customer')));
    return eraseOrder(order, isTheirs, tx.now);
  });
  const erased = [...isBilledToThem.keys()];
  if (erased.length === 0) return [];
  await eraseAnswers(tx.db, erased);
  await resetSearchTerms(
    tx,
    orders.filter(({ code }) => isBilledToThem.has(code)),
  );
  await sql`
    update inbox set body = ''
    where order_code = any(${erased}::text[]) and body <> '' and id <> all(${keptEventIds}::uuid[])
  `.execute(tx.db);
  await eraseFiledUnder(tx, 'order', erased, (found, all) => {
    const sides = all.filter(({ subject }) => subject === found.subject).flatMap(sidesOf);
    const isTheirSide = (side: Side): boolean => {
      // A side that names no customer is that of the last one named before it, or else of the first one named.
      const billed = sides.slice(0, sides.indexOf(side) + 1).findLast(billedIn) ?? sides.find(billedIn);
      return billed ? isTheirs(billedIn(billed)) : isBilledToThem.get(found.subject) === true;
    };
    return withoutCustomer(found.details, isTheirSide);
  });
  return erased;
}

/** The texts of an `order-changed` case that belong to the order's customer. `name` is an item's. */
const CUSTOMERS = ['customer', 'address', 'name'];

function withoutCustomer(details: unknown, isTheirSide: (side: Side) => boolean): unknown {
  const entries = Object.entries(details as Record<string, Side>).map(([key, side]) => [
    key,
    ['before', 'after'].includes(key) && isTheirSide(side)
      ? withoutTexts(side, (_, field) => CUSTOMERS.includes(field))
      : side,
  ]);
  return Object.fromEntries(entries);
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

function withoutAnswer(details: unknown): unknown {
  return Object(details).answer ? { ...(details as object), answer: ERASED } : details;
}

interface FiledCase {
  subject: string;
  details: unknown;
}

/**
 * An outside system's words and an operator's reasons go whole, since they may give the person in any form.
 * `detailsOf` takes out whatever else a case holds of them. It gets all the cases, oldest first.
 */
export async function eraseFiledUnder(
  { db }: Tx,
  entity: 'order' | 'payment' | 'event',
  subjects: readonly string[],
  detailsOf = (found: FiledCase, _all: readonly FiledCase[]): unknown => found.details,
): Promise<void> {
  const cases = await db
    .selectFrom('cases')
    .select(['id', 'subject', 'details', 'closeReason'])
    .where((eb) => eb('subject', '=', eb.fn.any(eb.val([...subjects]))))
    .orderBy('id')
    .forUpdate()
    .execute();
  const erasedCases = cases.map((found) => {
    const details = withoutAnswer(detailsOf(found, cases));
    const closeReason = found.closeReason && ERASED;
    return [found, { ...found, closeReason, ...(!same(details, found.details) && { details }) }] as const;
  });
  await writeTogether(db, [
    updateOf('cases', 'id', erasedCases),
    sql`
      update history set message = null, detail = case when operator is not null then ${ERASED} end
      where num_nonnulls(detail, message) > 0 and (entity = ${entity} and subject = any(${subjects}::text[])
        or entity = 'case' and subject = any(${cases.map(({ id }) => String(id))}::text[]))`,
    // Earlier releases kept an alert in words. One that is still to be sent keeps its title and its subject.
    cases.length === 0
      ? undefined
      : sql`
        update outbox set last_error = null,
          payload = jsonb_set(payload::jsonb, '{lines}', to_jsonb(array[payload ->> 'subject']), false)::json
        where case when channel <> ${SHOP_CHANNEL} then payload ->> 'subject' = any(${cases.map(({ subject }) => subject)}::text[]) end`,
  ]);
}
