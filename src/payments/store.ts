import { isDeepStrictEqual as same } from 'node:util';
import { type ConcernChange, syncConcerns } from '../cases/cases.ts';
import { historyOf } from '../core/history.ts';
import { isIn } from '../core/states.ts';
import { notFound } from '../platform/problem.ts';
import { updateOf, upsertOf, writeTogether } from '../platform/rows.ts';
import type { Tx } from '../platform/transaction.ts';
import { endReservations } from '../stock/stock.ts';
import { passTime } from './clock.ts';
import { caseOf, withConcern } from './concern.ts';
import { callNudge, voidNudge } from './nudges.ts';
import { OPEN, type Payment, type StoredPayment } from './payment.ts';
import { paymentsById, withSales } from './queries.ts';
import { tellShop } from './shop-events.ts';

/**
 * The one way in which payments are changed: locks them, lets time pass, applies a pure rule, and
 * stores the rows with their sales, stock, history, cases, events and jobs.
 */
export async function changePayments(
  tx: Tx,
  ids: readonly string[],
  rule: (payment: Payment) => Payment,
): Promise<Payment[]> {
  const pairs = (await lockPayments(tx, ids)).map((before) => ({
    before,
    after: withConcern(rule(passTime({ ...before, steps: [] }, tx)), tx),
  }));
  const payments = pairs.map(({ after }) => after);
  const changedSales = pairs.flatMap(({ before, after }) =>
    after.sales.filter((sale) => !before.sales.some((old) => same(old, sale))),
  );
  const rows = pairs.map(({ before, after }) => [columnsOf(before), columnsOf(after)] as const);
  const steps = payments.flatMap((payment) => payment.steps);
  await writeTogether(tx.db, [
    updateOf('payments', 'id', rows),
    // A sale that is no longer the kept one makes way first.
    upsertOf(
      'sales',
      'payment_id, id',
      changedSales.toSorted((a, b) => Number(a.kept) - Number(b.kept)),
    ),
    historyOf(tx, 'payment', steps),
  ]);

  const decided = payments.filter((payment) => !isIn(payment, ...OPEN));
  const linesOf = (taken: boolean): Payment['items'] =>
    decided
      .filter(({ confirmedAt }) => Boolean(confirmedAt) === taken)
      .flatMap(({ reserved }) => reserved ?? []);
  await endReservations(tx, linesOf(true), linesOf(false));

  await syncConcerns(
    tx,
    pairs.flatMap(({ before, after }) => concernChange(before, after, tx)),
  );
  await tellShop(tx, payments);

  for (const { before, after } of pairs) {
    if (before.state !== after.state || !same(before.dueAt, after.dueAt)) tx.nudges.push(...callNudge(after));
  }
  tx.nudges.push(...changedSales.flatMap(voidNudge));
  return payments;
}

export async function changePayment(
  tx: Tx,
  id: string,
  rule: (payment: Payment) => Payment,
): Promise<Payment> {
  const [payment] = await changePayments(tx, [id], rule);
  if (!payment) throw notFound(`payment ${id}`);
  return payment;
}

async function lockPayments(tx: Tx, ids: readonly string[]): Promise<StoredPayment[]> {
  if (ids.length === 0) return [];
  return withSales(tx.db, await paymentsById(tx.db, ids).orderBy('id').forNoKeyUpdate().execute());
}

function columnsOf(payment: StoredPayment): object {
  const { sales: _sales, ...columns } = payment;
  return { ...columns, reserved: isIn(payment, ...OPEN) ? payment.reserved : null };
}

function concernChange(before: StoredPayment, after: Payment, tx: Tx): ConcernChange[] {
  if (before.concern === after.concern) return [];
  return [{ subject: after.id, from: before.concern, to: after.concern && caseOf(after, after.concern, tx) }];
}
