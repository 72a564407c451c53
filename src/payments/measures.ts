import { sql } from 'kysely';
import { z } from 'zod';
import type { Database } from '../platform/db/database.ts';
import type { Moment } from '../platform/db/transaction.ts';
import { DAY, msBetween, plus, SECOND } from '../platform/time.ts';
import { totalWrongfulCharges } from './refunds/wrongful-charges.ts';

/** The period that the rates and counts look back over. */
export const MEASURED = 30 * DAY;

export const paymentMeasures = z.object({
  ambiguousOpen: z
    .int()
    .describe('Payments that are ambiguous or escalated, so that nobody knows whether they were charged'),
  oldestAmbiguousSeconds: z
    .int()
    .describe('How long the oldest of those has been so, or 0. It should stay under the deadline'),
  ambiguousLastDay: z.int().describe('Payments that became ambiguous in the last 24 hours'),
  autoResolutionRate: z
    .number()
    .nullable()
    .describe(
      'Of the payments that became ambiguous in the last 30 days and no longer are, the share that queries settled before the deadline. Null if there are none. It should stay above 0.99',
    ),
  duplicates: z
    .int()
    .describe(
      'Double charges found in the last 30 days: second sales, and late charges on a purchase that was paid again',
    ),
});

type PaymentMeasures = z.infer<typeof paymentMeasures>;

export async function measurePayments(db: Database, moment: Moment): Promise<PaymentMeasures> {
  const { now } = moment;
  const open = await db
    .selectFrom('payments')
    .select((eb) => [
      eb.fn.countAll<number>().as('count'),
      eb.fn.min<Date | null>('ambiguousAt').as('oldest'),
    ])
    .where('state', 'in', ['ambiguous', 'escalated'])
    .executeTakeFirstOrThrow();
  const recent = await db
    .selectFrom('payments')
    .select([
      sql<number>`count(*) filter (where ambiguous_at > ${plus(now, -DAY)})`.as('lastDay'),
      sql<number | null>`avg((settled_by = 'inquiry')::int)::float8`.as('rate'),
    ])
    .where('ambiguousAt', '>', plus(now, -MEASURED))
    .executeTakeFirstOrThrow();
  return {
    ambiguousOpen: open.count,
    oldestAmbiguousSeconds: Math.max(0, Math.ceil(msBetween(open.oldest ?? now, now) / SECOND)),
    ambiguousLastDay: recent.lastDay,
    autoResolutionRate: recent.rate,
    duplicates: (await totalWrongfulCharges(db, moment, { from: plus(now, -MEASURED), to: plus(now, DAY) }))
      .duplicates,
  };
}

/** How many turned ambiguous on each day, given when each began. */
export async function ambiguousPerDay(db: Database, starts: readonly Date[]): Promise<number[]> {
  const { rows } = await sql<{ day: number; count: number }>`
    select width_bucket(ambiguous_at, ${starts}::timestamptz[]) - 1 as day, count(*)
    from payments where ambiguous_at >= ${starts[0]} group by 1
  `.execute(db);
  return starts.map((_, index) => rows.find(({ day }) => day === index)?.count ?? 0);
}
