import { type RawBuilder, sql } from 'kysely';
import { z } from 'zod';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/db/database.ts';
import { spellingsOf } from '../platform/email-address.ts';
import { comparableTid } from '../ports/statements.ts';

// What finds a payment besides its words, which triggers keep in `payment_terms`.

// An NSU or an authorization code is six characters, so it recurs. A page shows all that are named at once.
const MOST_NAMED = 200;

/** Selects the `seq` of the newest payments that have this as a whole id or code of any kind. */
export function namedBy(q: string): RawBuilder<unknown> {
  const code = comparableTid(q);
  return sql`
    select seq from (
      select seq from payments
      where purchase_id = ${q} or request_id = ${q.toUpperCase()} or idempotency_key = ${q}
        or lower(customer_email) collate "C" = any(${spellingsOf(q)}) or id = any(array(
          select ${z.guid().safeParse(q).data ?? null}::uuid
          union all select payment_id from sales where ltrim(upper(tid), '0') = ${code}
          union all select payment_id from sales where ltrim(upper(nsu collate "C"), '0') = ${code}
          union all select payment_id from sales where ltrim(upper(authorization_code collate "C"), '0') = ${code}
          union all select payment_id from divergences where tid = ${code}))
      offset 0) as named
    order by seq desc limit ${MOST_NAMED}`;
}

/** A charge under a request id of Vigia's form, which a statement shows and no payment has. */
export interface UnknownCharge {
  requestId: string;
  tid: string | null;
  amountCents: number;
  foundAt: Date;
  caseId: number | null;
  isOpen: boolean | null;
}

/** By a whole request id or TID. A request's divergence names only its first sale, and the statements' lines have the rest. */
export async function findUnknownCharges(db: Database, q: string): Promise<UnknownCharge[]> {
  const { rows } = await sql<UnknownCharge>`
    select divergences.request_id, charge.*, found_at, told.* from divergences
    left join statement_lines as line on line.request_id = divergences.request_id and type = 'charge'
    cross join lateral (
      select coalesce(nullif(line.tid, ''), divergences.tid) as tid, coalesce(line.cents, amount_cents) as amount_cents) as charge
    left join lateral (
      select id as case_id, status = 'open' as is_open from cases
      where subject = divergences.request_id collate "default" order by id desc limit 1) as told on true
    where kind = 'unknown-request' and (divergences.request_id = ${q.toUpperCase()} or charge.tid = ${comparableTid(q)})
      and not exists (select from payments where request_id = divergences.request_id)
    order by charge.tid limit ${MOST_NAMED}`.execute(db);
  return rows;
}

/** Doing this for every payment of an earlier release would take a migration minutes, so each sweep does a few. */
export async function renewSearchTerms({ db }: Context): Promise<void> {
  await sql`select renew_payment_terms(1000)`.execute(db);
}
