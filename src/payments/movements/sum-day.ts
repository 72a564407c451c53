import { isDeepStrictEqual as same } from 'node:util';
import { sql } from 'kysely';
import { z } from 'zod';
import { inBatches } from '../../platform/batches.ts';
import { spanOf } from '../../platform/days.ts';
import type { Database } from '../../platform/db/database.ts';
import { isTrue } from '../../platform/db/rows.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import { transact, untilCaughtUp } from '../../platform/db/transaction.ts';
import { earliestOf, MINUTE, plus } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { work } from '../../work/work.ts';
import { hasAcquirer } from '../jobs.ts';
import { closeEndedAbsences, raiseDifferences, waitsForQuestions } from './cases.ts';
import { movementsOn } from './day.ts';
import type { Movement } from './movements.ts';
import type { PaymentSums } from './sums.ts';
import { addSums, sumsOf } from './sums.ts';

// While a file is being applied its lines are stored, and the payments have not yet taken them in.
export const IS_APPLYING = sql`exists (select from uploads where state = 'applying')`;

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
  // Sums that something overtook may show a difference that never was, so they open no case.
  const isSteady = !before.isApplying && same(before, await readMarks(db, day));
  const waits = await waitsForQuestions(db, unsettled, ctx.now());
  const ripe = unsettled.filter((movement) => isSteady && !waits.has(movement));
  for (const some of inBatches(ripe, 200)) await transact(ctx, (tx) => raiseDifferences(tx, some));
  const dueAt = isSteady ? earliestOf([...waits.values()]) : ctx.now();
  const summed = {
    day,
    summedChanges: before.changes,
    sums: JSON.stringify(sums),
    finalIn: isOver && !dueAt ? settings.calendar.zone : null,
    dueAt,
  };
  await transact(ctx, async (tx) => closeEndedAbsences(tx, await store(tx, summed, unsettled)));
  return sums;
}

interface Marks {
  changes: number;
  /** A file does not mark a day that has never been summed. */
  files: number;
  isApplying: boolean;
}

async function readMarks(db: Database, day: string): Promise<Marks> {
  const { rows } = await sql<Marks>`
    select coalesce((select changes from payment_days where day = ${day}), 0) as changes,
      (select count(totals) from statements) as files, ${IS_APPLYING} as is_applying`.execute(db);
  return rows[0] as Marks;
}

interface Summed {
  day: string;
  summedChanges: number;
  sums: string;
  finalIn: string | null;
  /** When the day must be summed again, though nothing marks it. */
  dueAt: Date | null;
}

/** Sums that were begun before those which are stored do not replace them. Gives the payments that differed until now. */
async function store({ db, now }: Tx, summed: Summed, unsettled: readonly Movement[]): Promise<string[]> {
  const { day, summedChanges, dueAt } = summed;
  const stored = await db
    .insertInto('paymentDays')
    .values(summed)
    .onConflict((conflict) =>
      conflict
        .column('day')
        .doUpdateSet({
          ...summed,
          dueAt: sql`case when payment_days.changes > ${summedChanges} then ${now}::timestamptz else ${dueAt} end`,
        })
        .where('paymentDays.summedChanges', '<=', summedChanges),
    )
    .returning('day')
    .execute();
  if (stored.length === 0) return [];

  const earlier = await db
    .deleteFrom('unsettledMovements')
    .where('day', '=', day)
    .returning(['paymentId', 'kind'])
    .execute();
  const rows = unsettled.flatMap(({ type, requestId, paymentId, recordedCents, listedCents, differences }) =>
    (differences.length > 0 ? differences : [{ kind: null, sales: null, cents: null }]).map(
      ({ kind, sales, cents }) => ({
        day,
        type,
        requestId,
        paymentId,
        recordedCents,
        listedCents,
        kind,
        sales,
        cents,
      }),
    ),
  );
  for (const some of inBatches(rows, 2000)) await db.insertInto('unsettledMovements').values(some).execute();
  return earlier.flatMap(({ paymentId, kind }) => (kind && paymentId) ?? []);
}
