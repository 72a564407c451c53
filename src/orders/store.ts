import { sql } from 'kysely';
import type { RowStore } from '../calls/engine.ts';
import { openRowStore } from '../calls/row-store.ts';
import { writingOfCalls } from '../calls/store.ts';
import { type CaseChange, replaceCases } from '../cases/cases.ts';
import type { NewCase } from '../cases/kind.ts';
import { findOpenCase } from '../cases/queries.ts';
import type { Context } from '../platform/context.ts';
import type { Tx } from '../platform/db/transaction.ts';
import { actionIn } from '../platform/history/history.ts';
import {
  type Change,
  type ChangeOptions,
  changeRows,
  type Locking,
  lockRows,
  type Rule,
  type Table,
  written,
} from '../platform/rows/writer.ts';
import { applyRule } from './apply-rule.ts';
import { type ChangeDetails, ORDER_CHANGED } from './cases/changed.ts';
import { storeChange } from './change-store.ts';
import { imageOf, keptOfCase } from './image.ts';
import { nudgesOf } from './jobs.ts';
import { type Order, type StoredOrder, subjectOf, withNoSteps } from './order.ts';
import { indexingOf } from './parties.ts';
import { newestInsertedBy, readOrders } from './queries.ts';
import { reversalOf } from './reversal.ts';
import { searchTermsOf } from './search.ts';
import { caseOf, hasNewReversal, ORDER_STATE_CASES, questionOf } from './state-case.ts';

export const ORDERS: Table<Order> = {
  name: 'orders',
  entity: 'order',
  key: 'code',
  read: async (db, clauses) => (await readOrders(db, clauses)).map(withNoSteps),
  applyRule,
  imageOf,
  keptOfCase,
  subjectOf,
  columnsOf: ({
    gaps: _gaps,
    openKinds: _openKinds,
    seq: _seq,
    call: _call,
    steps: _steps,
    incidents: _incidents,
    newParties: _newParties,
    ...columns
  }) => columns,
  writesBeside: (changes) => [
    searchTermsOf(changes),
    indexingOf(changes.flatMap(({ after }) => after.newParties ?? [])),
    writingOfCalls(
      changes.map(({ before, after }) => [before.call, after.call]),
      written(sql`subject`),
    ),
  ],
  nudgesOf,
  changesCases: ({ before, after }) =>
    questionOf(before) !== questionOf(after) || hasNewReversal(before, after) || after.incidents.length > 0,
  writeCases,
};

/** Applies a pure rule to orders that were read before, and stores them with their history, cases and jobs. */
export function changeOrders(
  scope: Context | Tx,
  seen: readonly StoredOrder[],
  rule: Rule<Order>,
  options?: ChangeOptions,
): Promise<Order[]> {
  return changeRows(scope, ORDERS, seen.map(withNoSteps), rule, options);
}

export function lockOrders(tx: Tx, codes: readonly string[], options?: Locking): Promise<Order[]> {
  return lockRows(tx, ORDERS, codes, options);
}

export function orderStore(ctx: Context): RowStore<Order> {
  return openRowStore(ctx, ORDERS, {
    withNoSteps,
    newestWrittenBy: (time) => newestInsertedBy(ctx.db, time, 'read back'),
  });
}

/** Adds an empty row for each code that has none, so that there is something to lock. */
export async function ensureOrders(tx: Tx, codes: readonly string[]): Promise<void> {
  await sql`
    insert into orders (code, first_seen_at)
    select code, ${tx.now} from unnest(${codes}::text[]) as wanted (code)
    where not exists (select from orders where orders.code = wanted.code)
    order by code collate "C"
    on conflict (code) do nothing
  `.execute(tx.db);
}

async function writeCases(tx: Tx, changes: readonly Change<Order>[]): Promise<void> {
  const cases: CaseChange[] = [];
  for (const { before, after } of changes) {
    for (const incident of after.incidents) cases.push(await incidentChange(tx, incident));
    cases.push(...(await stateCaseChanges(tx, before, after)));
  }
  await replaceCases(tx, cases);
}

async function stateCaseChanges(tx: Tx, before: Order, after: Order): Promise<CaseChange[]> {
  const { code: subject, openCase } = after;
  if (questionOf(before) !== questionOf(after)) {
    // An `order-differs` that a read-back opened is not the order's own case, and must give way all the same.
    const from = before.openCase ?? openCase;
    return [
      {
        subject,
        from: from && ORDER_STATE_CASES[from],
        to: openCase && caseOf(after, openCase, tx),
        by: actionIn(after.steps),
      },
    ];
  }
  const open =
    openCase &&
    hasNewReversal(before, after) &&
    (await findOpenCase(tx.db, { kind: ORDER_STATE_CASES[openCase], subject }));
  if (!open) return [];
  const details = { ...open.details, reversal: reversalOf(after) };
  return [{ subject, from: open.kind, to: { kind: open.kind, subject, details } }];
}

/** A new change must not hide behind the case of an earlier one: that case gives way to one for both. */
async function incidentChange(tx: Tx, incident: NewCase): Promise<CaseChange> {
  const { kind, subject } = incident;
  if (kind !== ORDER_CHANGED) return { subject, from: null, to: incident };
  const change = incident.details as Required<ChangeDetails>;
  const earlier = await findOpenCase(tx.db, { kind: ORDER_CHANGED, subject });
  const details: ChangeDetails = {
    changes: [...new Set([...(earlier?.details.changes ?? []), ...change.changes])],
    changeIds: await storeChange(tx.db, subject, earlier?.details.changeIds ?? [], change),
  };
  return { subject, from: earlier ? kind : null, to: { kind, subject, details } };
}
