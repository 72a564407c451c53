import { type RawBuilder, sql } from 'kysely';
import type { Database } from '../platform/database.ts';
import type { Sale } from './payment.ts';

/** Money taken for no purchase. An operator's refund of a good sale is not one, nor is a hold that was never captured. */
export interface WrongfulCharge {
  paymentId: string;
  purchaseId: string;
  requestId: string;
  tid: string | null;
  amountCents: number;
  cause: NonNullable<Sale['refundCause']>;
  /** A second sale, or a late charge on a purchase that was paid again. */
  duplicate: boolean;
  chargedAt: Date | null;
  foundAt: Date;
  refundBy: Date;
  refundedAt: Date | null;
}

function wrongfulCharges(from: Date, to: Date): RawBuilder<WrongfulCharge> {
  return sql`
    select payment_id, purchase_id, request_id, tid, sales.amount_cents, refund_cause as cause,
      sent_at as charged_at, found_at, refund_by, refunded_at,
      refund_cause = 'second-sale' or exists (
        select from payments again
        where again.purchase_id = payments.purchase_id and again.id <> payments.id
          and again.confirmed_at is not null and again.accepted_at <= found_at) as duplicate
    from sales join payments on payments.id = payment_id
    where found_at >= ${from} and found_at < ${to} and was_charged and refund_cause <> 'operator'`;
}

/** Those found in a period, oldest first. */
export async function listWrongfulCharges(db: Database, from: Date, to: Date): Promise<WrongfulCharge[]> {
  return (await sql<WrongfulCharge>`${wrongfulCharges(from, to)} order by found_at, sales.id`.execute(db))
    .rows;
}

export async function countDuplicates(db: Database, from: Date, to: Date): Promise<number> {
  const { rows } = await sql<{
    count: number;
  }>`select count(*) from (${wrongfulCharges(from, to)}) as charges where duplicate`.execute(db);
  return rows[0]?.count ?? 0;
}
