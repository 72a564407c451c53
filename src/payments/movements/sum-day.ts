import { isDeepStrictEqual as same } from 'node:util';
import { sql } from 'kysely';
import { z } from 'zod';
import { closeCases } from '../../cases/cases.ts';
import { inBatches } from '../../platform/batches.ts';
import { spanOf } from '../../platform/days.ts';
import type { Database } from '../../platform/db/database.ts';
import { isTrue } from '../../platform/db/rows.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import { transact, untilCaughtUp } from '../../platform/db/transaction.ts';
import { MINUTE, plus } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { work } from '../../work/work.ts';
import { hasAcquirer } from '../jobs.ts';
import { STATEMENT_DIVERGENCE } from '../statements/divergence-case.ts';
import { raiseDivergences, recordDivergences } from '../statements/divergences.ts';
import { movementsOn } from './day.ts';
import type { Movement } from './movements.ts';
import { ABSENCES } from './movements.ts';
import type { PaymentSums } from './sums.ts';
import { addSums, sumsOf } from './sums.ts';

// While a file is being applied its lines are stored, and the payments have not yet taken them in.
const IS_APPLYING = sql`exists (select from uploads where state = 'applying')`;

// By then no write that began before midnight is still on its way.
const FINAL_AFTER = 10 * MINUTE;

export const summingDays = work({
  kind: 'sum-payments',
  queue: 'chores',
  job: z.object({ day: z.iso.date() }),
  name: ({ day }) => `payments of ${day}`,
  isOn: hasAcquirer,
  rows: sql`select day, due_at, 1 as priority from payment_days where due_at is not null and not ${IS_APPLYING}`,
  orderBy: sql`day desc`,
  // A long period is marked all at once, and whoever reads a day sums it if need be.
  mayWait: async () => true,
  async run(ctx, { day }) {
    if (
      await isTrue(ctx.db, sql`exists (select from payment_days where day = ${day} and due_at is not null)`)
    )
      await sumDay(ctx, day);
  },
});

/** Adds up a day, opens a case for each difference that has none, and stores the result. Any process may, at any time. */
export async function sumDay(ctx: Runtime, day: string): Promise<PaymentSums> {
  const { db, settings } = ctx;
  await untilCaughtUp(ctx);
  const isOver = plus(spanOf(settings, { from: day, to: day }).to, FINAL_AFTER) < ctx.now();
  const before = await readMarks(db, day);
  let sums = addSums([]);
  const unsettled: Movement[] = [];
  for await (const movements of movementsOn(ctx, day)) {
    sums = addSums([sums, sumsOf(movements)]);
    unsettled.push(
      ...movements.filter(
        ({ type, standing, differences }) =>
          differences.length > 0 || (type !== 'charge' && standing === 'awaited'),
      ),
    );
  }
  const isSteady = !before.isApplying && same(before, await readMarks(db, day));
  if (isSteady)
    for (const some of inBatches(unsettled, 200)) await transact(ctx, (tx) => raiseDifferences(tx, some));
  const summed = {
    day,
    summedChanges: before.changes,
    sums: JSON.stringify(sums),
    finalIn: isOver && isSteady ? settings.calendar.zone : null,
  };
  await transact(ctx, (tx) => store(tx, summed, unsettled, isSteady));
  return sums;
}

async function readMarks(db: Database, day: string): Promise<{ changes: number; isApplying: boolean }> {
  const { rows } = await sql<{ changes: number; isApplying: boolean }>`
    select coalesce((select changes from payment_days where day = ${day}), 0) as changes, ${IS_APPLYING} as is_applying`.execute(
    db,
  );
  return rows[0] as { changes: number; isApplying: boolean };
}

async function raiseDifferences(tx: Tx, movements: readonly Movement[]): Promise<void> {
  const divergences = movements.flatMap(({ requestId, paymentId, tid, differences }) =>
    differences
      .filter(({ cents }) => cents !== 0)
      .map(({ kind, sales, cents }) => ({
        kind,
        sales,
        requestId,
        paymentId,
        tid,
        amountCents: Math.abs(cents),
        detail: null,
      })),
  );
  await raiseDivergences(tx, await recordDivergences(tx, divergences));
}

interface Summed {
  day: string;
  summedChanges: number;
  sums: string;
  finalIn: string | null;
}

/** Sums that were begun before those which are stored do not replace them. */
async function store(
  tx: Tx,
  summed: Summed,
  unsettled: readonly Movement[],
  isSteady: boolean,
): Promise<void> {
  const { db, now } = tx;
  const { day, summedChanges } = summed;
  const stored = await db
    .insertInto('paymentDays')
    .values({ ...summed, dueAt: isSteady ? null : now })
    .onConflict((conflict) =>
      conflict
        .column('day')
        .doUpdateSet({
          ...summed,
          dueAt: sql`case when payment_days.changes > ${summedChanges} or ${!isSteady} then ${now}::timestamptz end`,
        })
        .where('paymentDays.summedChanges', '<=', summedChanges),
    )
    .returning('day')
    .execute();
  if (stored.length === 0) return;

  const earlier = await db
    .deleteFrom('unsettledMovements')
    .where('day', '=', day)
    .returning(['paymentId', 'kind'])
    .execute();
  const rows = unsettled.flatMap(({ type, requestId, paymentId, recordedCents, listedCents, differences }) =>
    (differences.length > 0 ? differences : [{ kind: null, sales: null, cents: null }]).map((difference) => ({
      day,
      type,
      requestId,
      paymentId,
      recordedCents,
      listedCents,
      ...difference,
    })),
  );
  for (const some of inBatches(rows, 2000)) await db.insertInto('unsettledMovements').values(some).execute();
  await closeEndedAbsences(
    tx,
    earlier.flatMap(({ paymentId, kind }) => (kind && paymentId) ?? []),
  );
}

/** A case that only told of something absent needs nobody once a file has shown it. */
async function closeEndedAbsences(tx: Tx, paymentIds: string[]): Promise<void> {
  const { rows } = await sql<{ subject: string }>`
    select subject from cases
    where kind = ${STATEMENT_DIVERGENCE.name} and status = 'open' and subject = any(${paymentIds})
      and details -> 'kinds' <@ ${JSON.stringify(ABSENCES)}::jsonb
      and not exists (select from unsettled_movements where request_id = details ->> 'requestId' and unsettled_movements.kind is not null)
  `.execute(tx.db);
  await closeCases(
    tx,
    rows.map(({ subject }) => ({ kind: STATEMENT_DIVERGENCE, subject })),
  );
}
