import { isDeepStrictEqual as same } from 'node:util';
import { sql } from 'kysely';
import type { Nudge } from '../../queues/producer.ts';
import type { RowStore } from '../calls/engine.ts';
import { openRowStore } from '../calls/row-store.ts';
import { writingOfCalls } from '../calls/store.ts';
import { type CaseChange, replaceCases } from '../cases/cases.ts';
import { notifyNudge, postingOf } from '../cases/outbox.ts';
import type { Context } from '../platform/context.ts';
import { upsertOf, type Write } from '../platform/db/rows.ts';
import type { Moment, Tx } from '../platform/db/transaction.ts';
import { actionIn } from '../platform/history/history.ts';
import { isIn } from '../platform/rows/states.ts';
import {
  type Change,
  changeRows,
  type Locking,
  lockRows,
  type Rule,
  type Table,
  written,
} from '../platform/rows/writer.ts';
import { applyRule } from './apply-rule.ts';
import { imageOf } from './image.ts';
import { callChangesOf, callNudges } from './jobs.ts';
import { markingOfChanges } from './movements/marks.ts';
import { type Payment, subjectOf, withNoSteps } from './payment.ts';
import { newestSaleBy, readPayments } from './queries.ts';
import { newsForShop, SHOP_CHANNEL, shopEventsOf } from './shop-events.ts';
import { caseOf, PAYMENT_STATE_CASES } from './state-case.ts';
import { OPEN } from './states.ts';
import { movingOf, type StockMove } from './stock/stock.ts';

export const PAYMENTS: Table<Payment> = {
  name: 'payments',
  entity: 'payment',
  key: 'id',
  read: async (db, clauses) => (await readPayments(db, clauses)).map(withNoSteps),
  applyRule,
  imageOf,
  subjectOf,
  columnsOf: ({
    seq: _seq,
    call: _call,
    captureCall: _captureCall,
    sales: _sales,
    refunds: _refunds,
    hasRival: _hasRival,
    steps: _steps,
    incidents: _incidents,
    ...columns
  }) => columns,
  writesBeside,
  nudgesOf,
  wakes: ({ before, after }) => before.state !== after.state && !isIn(after, ...OPEN),
  changesCases: ({ before, after }) => before.openCase !== after.openCase || after.incidents.length > 0,
  writeCases: (tx, changes) =>
    replaceCases(
      tx,
      changes.flatMap((change) => caseChangesOf(change, tx)),
    ),
};

/** Applies a pure rule to a payment, and stores it with its sales, refunds, stock, history, cases, events and jobs. */
export function paymentStore(ctx: Context): RowStore<Payment> {
  return openRowStore(ctx, PAYMENTS, {
    withNoSteps,
    newestWrittenBy: (time) => newestSaleBy(ctx.db, time),
    // A statement sent alone commits even if its worker died while it waited for the breaker. That claim would
    // have no call, and a good card would be declined. An order in that state is asked about, and then sent.
    claimsInTransaction: true,
  });
}

export function lockPayments(tx: Tx, ids: readonly string[], options?: Locking): Promise<Payment[]> {
  return lockRows(tx, PAYMENTS, ids, options);
}

/** For many payments, inside a larger transaction. */
export function changePayments(tx: Tx, seen: readonly Payment[], rule: Rule<Payment>): Promise<Payment[]> {
  return changeRows(tx, PAYMENTS, seen, rule);
}

/** A rule keeps each row in its place. One that has moved is written again, which does no harm. */
function newOrChanged<Row>(before: readonly Row[], after: readonly Row[]): Row[] {
  return after.filter((row, index) => !same(before[index], row));
}

const refundRowsOf = ({ refunds }: Payment): object[] => refunds.map(({ call: _call, ...row }) => row);

/** The sales, refunds and calls, and the marks on the days whose sums they change. */
export function writingOfParts(changes: readonly Change<Payment>[], moment: Moment): Write[] {
  const isWritten = written(sql`payment_id`);
  // A sale that is no longer the kept one makes way first.
  const sales = changes
    .flatMap(({ before, after }) => newOrChanged(before.sales, after.sales))
    .toSorted((a, b) => Number(a.kept) - Number(b.kept));
  const refunds = changes.flatMap(({ before, after }) =>
    newOrChanged(refundRowsOf(before), refundRowsOf(after)),
  );
  return [
    upsertOf('sales', 'payment_id, id', sales, isWritten),
    upsertOf('refunds', 'payment_id, number', refunds, isWritten),
    writingOfCalls(changes.flatMap(callChangesOf), written(sql`subject`)),
    markingOfChanges(changes, moment),
  ];
}

/** A reservation begins with its payment. If that is confirmed when it ends, the goods also leave the count. */
function stockMovesOf({ before, after }: Change<Payment>): StockMove[] {
  if (Boolean(before.reserved) === Boolean(after.reserved)) return [];
  return (after.reserved ?? before.reserved ?? []).map(({ sku, quantity }) => ({
    paymentId: after.id,
    sku,
    added: after.reserved ? quantity : -quantity,
    taken: after.confirmedAt ? quantity : 0,
  }));
}

function writesBeside(changes: readonly Change<Payment>[], moment: Moment): Write[] {
  return [
    ...writingOfParts(changes, moment),
    movingOf(changes.flatMap(stockMovesOf), written(sql`"paymentId"`)),
    postingOf(
      changes.flatMap((change) => shopEventsOf(change, moment)),
      moment.now,
      written(sql`topic`),
    ),
  ];
}

function nudgesOf(change: Change<Payment>, moment: Moment): Nudge[] {
  return [
    ...(moment.settings.has.acquirer ? callNudges(change) : []),
    ...(newsForShop(change, moment).length > 0 ? [notifyNudge(SHOP_CHANNEL)] : []),
  ];
}

function caseChangesOf({ before, after }: Change<Payment>, moment: Moment): CaseChange[] {
  const subject = after.id;
  const incidents = after.incidents.map((incident) => ({ subject, from: null, to: incident }));
  if (before.openCase === after.openCase) return incidents;
  return [
    ...incidents,
    {
      subject,
      from: before.openCase && PAYMENT_STATE_CASES[before.openCase],
      to: after.openCase && caseOf(after, after.openCase, moment),
      by: actionIn(after.steps),
    },
  ];
}
