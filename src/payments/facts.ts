import { sql } from 'kysely';
import type { Condition } from '../platform/db/rows.ts';

// What a list can be narrowed to besides a state. A payment may have several, and its standing is named after the gravest.

/** Unknown, or with a charge that waits for a person. */
export const IS_IN_DOUBT = sql<boolean>`id = any(array(
  select subject::uuid from calls where kind = 'sale' and is_unrecorded and calls.state <> 'replaced'))
  and (state = 'ambiguous' or open_case = 'payment-escalated')`;

const withFileCharge = (holds: Condition): Condition => sql`
  select id from payments, json_array_elements(file_charges) as charge where file_charges is not null and ${holds}`;

export const FACTS = {
  'in-doubt': IS_IN_DOUBT,
  'refund-waiting': sql`id = any(array(
    select subject::uuid from calls where kind = 'void' and state in ('due', 'out', 'asking') and (
      select was_charged from refunds join sales using (payment_id)
      where payment_id = subject::uuid and refunds.number = part and sales.id = sale_id)
    union all ${withFileCharge(sql`charge ->> 'refundedAt' is null and state <> 'ambiguous' and not has_unrecorded_sale(id)`)}))`,
  'partly-refunded': sql`id = any(array(
    select payment_id from refunds where is_partial and refunded_at is not null)) and state = 'confirmed'`,
  'charged-back': sql`id = any(array(
    select payment_id from sales where charged_back_at is not null and charged_back_cents > 0
    union all ${withFileCharge(sql`(charge ->> 'chargedBackCents')::bigint > 0`)}))`,
};

export const FACT_NAMES = Object.keys(FACTS) as (keyof typeof FACTS)[];
