import { type RawBuilder, sql } from 'kysely';
import type { Settings } from '../../platform/config/settings.ts';
import type { Database } from '../../platform/db/database.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import type { Period } from '../../platform/http/period.ts';
import { earliest, plus } from '../../platform/time.ts';
import type { Refund } from '../payment.ts';
import { JOIN_SALE_CALL } from '../queries.ts';

/** Money taken for no purchase. The refund of a good sale is not one, nor is an authorization that was never captured. */
export interface WrongfulCharge {
  paymentId: string;
  purchaseId: string;
  requestId: string;
  tid: string | null;
  amountCents: number;
  cause: Refund['cause'];
  /** A second sale, or a late charge on a purchase that was paid again. */
  duplicate: boolean;
  chargedAt: Date | null;
  foundAt: Date;
  refundBy: Date;
  refundedAt: Date | null;
}

/** Gives an open end a time, for the queries to compare with. */
function bounded({ from, to }: Period): { from: Date; to: Date } {
  return { from: from ?? new Date('2000-01-01'), to: to ?? new Date('3000-01-01') };
}

const wasPaidAgain = (by: RawBuilder<unknown>): RawBuilder<unknown> => sql`exists (
  select from payments again
  where again.purchase_id = payments.purchase_id and again.id <> payments.id and again.confirmed_at is not null and again.accepted_at <= ${by})`;

/** Those with a refund, and those that only a statement shows. */
function wrongfulCharges(
  { timings }: Settings,
  period: Period,
  eachAtMost = sql`all`,
): RawBuilder<WrongfulCharge> {
  const { from, to } = bounded(period);
  return sql`
    (select refunds.payment_id, purchase_id, request_id, tid, refunds.amount_cents, cause,
      sent_at as charged_at, refunds.found_at, refunds.refund_by, refunds.refunded_at,
      cause = 'second-sale' or ${wasPaidAgain(sql`refunds.found_at`)} as duplicate
    from refunds
    join sales on sales.payment_id = refunds.payment_id and sales.id = sale_id
    join payments on payments.id = refunds.payment_id
    left ${JOIN_SALE_CALL}
    where refunds.found_at >= ${from} and refunds.found_at < ${to} and was_charged and not is_partial
      and (cause not in ('operator', 'shop') or payments.confirmed_at is null)
    order by refunds.found_at limit ${eachAtMost})
    union all
    select id, purchase_id, request_id, charge.tid, "amountCents", charge.cause,
      sent_at, "foundAt", "foundAt" + ${timings.voids.term} * interval '1 ms', "refundedAt",
      charge.cause = 'second-sale' or ${wasPaidAgain(sql`"foundAt"`)}
    from payments left ${JOIN_SALE_CALL},
      json_to_recordset(file_charges) as charge (tid text, "amountCents" bigint, cause text, "foundAt" timestamptz, "refundedAt" timestamptz)
    where file_charges is not null and state not in ('pending', 'authorizing', 'ambiguous')
      and (not has_unrecorded_sale(id) or "refundedAt" is not null)
      and "foundAt" >= ${from} and "foundAt" < ${to}`;
}

const BATCH = 2000;

/** Those found in a period, oldest first, in batches. It gives at least one, and holds no connection between two. */
export async function* readWrongfulCharges(
  db: Database,
  settings: Settings,
  period: Period,
): AsyncGenerator<WrongfulCharge[]> {
  const { to: end } = bounded(period);
  for (let { from } = period; ; ) {
    // A batch ends at a whole millisecond, so that none is split or repeated.
    const { rows: bounds } = await sql<{ foundAt: Date }>`
      select found_at from (${wrongfulCharges(settings, { ...period, from }, sql`${BATCH}`)}) as charges
      order by found_at offset ${BATCH - 1} limit 1`.execute(db);
    const to = bounds[0] ? earliest(plus(bounds[0].foundAt, 1), end) : end;
    const { rows } =
      await sql<WrongfulCharge>`select * from (${wrongfulCharges(settings, { from, to })}) as charges order by found_at, request_id, tid`.execute(
        db,
      );
    yield rows;
    if (!bounds[0]) return;
    from = to;
  }
}

/** Those still owed come first, and then the newest. */
export async function latestWrongfulCharges(
  db: Database,
  settings: Settings,
  period: Period,
  limit: number,
): Promise<WrongfulCharge[]> {
  const { rows } = await sql<WrongfulCharge>`
    select * from (${wrongfulCharges(settings, period)}) as charges order by refunded_at is not null, found_at desc limit ${limit}`.execute(
    db,
  );
  return rows;
}

interface WrongfulTotals {
  count: number;
  cents: number;
  owed: number;
  owedCents: number;
  late: number;
  duplicates: number;
}

export async function totalWrongfulCharges(
  db: Database,
  { settings, now }: Moment,
  period: Period,
): Promise<WrongfulTotals> {
  const { rows } = await sql<WrongfulTotals>`
    select count(*), coalesce(sum(amount_cents), 0)::bigint as cents, count(*) filter (where refunded_at is null) as owed,
      coalesce(sum(amount_cents) filter (where refunded_at is null), 0)::bigint as owed_cents,
      count(*) filter (where coalesce(refunded_at, ${now}) > refund_by) as late, count(*) filter (where duplicate) as duplicates
    from (${wrongfulCharges(settings, period)}) as charges`.execute(db);
  return rows[0] as WrongfulTotals;
}
