import type { RawBuilder } from 'kysely';
import { sql } from 'kysely';
import { inBatches } from '../../platform/batches.ts';
import type { Span } from '../../platform/calendar.ts';
import { spanOf } from '../../platform/days.ts';
import type { Database } from '../../platform/db/database.ts';
import { isWithin } from '../../platform/http/period.ts';
import { openListing } from '../../platform/search/listing.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { readPayments } from '../queries.ts';
import type { Account } from './account.ts';
import { movementsOf } from './account.ts';
import type { Coverage } from './coverage.ts';
import type { Movement } from './movements.ts';

// Reads the movements of one day. The sums, the rows behind a sum and the spreadsheet all come from here.

export async function readCoverage({ db, settings, systems }: Runtime): Promise<Coverage> {
  const { rows } = await sql<{ day: string; at: Date }>`
    select day, min(applied_at) as at from statements, unnest(covers) as day where totals is not null group by day`.execute(
    db,
  );
  const { saleDated, refundListedWithin } = systems.statements;
  return {
    settings,
    saleDated,
    refundListedWithin,
    coveredAt: new Map(rows.map(({ day, at }) => [day, at])),
  };
}

// Small enough that a batch is garbage before the collector would promote it, which keeps web's memory flat.
const BATCH = 100;

/** In batches, with no connection held between two. Reversals and later captures come first, and then the day's charges, newest first. */
export async function* movementsOn(ctx: Runtime, day: string): AsyncGenerator<Movement[]> {
  const { db, settings } = ctx;
  // Before the lines, so that a file which is applied meanwhile cannot make its own sales look absent.
  const coverage = await readCoverage(ctx);
  const span = spanOf(settings, { from: day, to: day });
  async function workOut(requestIds: string[]): Promise<Movement[]> {
    const accounts = await readAccounts(db, requestIds);
    return accounts
      .flatMap((account) => movementsOf(account, coverage))
      .filter((movement) => movement.day === day);
  }

  const apart = new Set(await movedApartIn(db, day, span));
  for (const some of inBatches([...apart], BATCH)) yield await workOut(some);

  const accepted = await openListing(db, 'payments', readSummaries, { columns: {}, period: span });
  for await (const summaries of accepted.batches()) {
    const left = summaries.filter(({ requestId }) => !apart.has(requestId));
    const isPlain = ({ soleCents, lines, listedCents }: PaymentSummary): boolean =>
      soleCents !== null &&
      (lines === 0 ? !coverage.coveredAt.has(day) : lines === 1 && listedCents === soleCents);
    const unusual = left.filter((summary) => !isPlain(summary) && summary.mayHaveMoved);
    yield [
      ...(await workOut(unusual.map(({ requestId }) => requestId))),
      ...left.filter(isPlain).map((summary) => plainCharge(summary, day)),
    ];
  }
}

/** The requests that may have a reversal or a later capture on the day, or a charge that only a statement shows. */
async function movedApartIn(db: Database, day: string, span: Span): Promise<string[]> {
  const { rows } = await sql<{ requestId: string }>`
    select request_id from statement_lines where day = ${day}
    union
    select request_id from payments where id = any(array(
      select payment_id from refunds where ${isWithin('refunded_at', span)}
      union select subject::uuid from calls where kind = 'void' and ${isWithin('sent_at', span)}
      union select id from payments where ${isWithin('captured_at', span)}
      union select payment_id from sales where ${isWithin('charged_back_at', span)}
      union select id from payments, json_to_recordset(file_charges) as charge ("refundedAt" timestamptz)
        where file_charges is not null and "refundedAt" >= ${span.from} and "refundedAt" < ${span.to}))
    order by 1`.execute(db);
  return rows.map(({ requestId }) => requestId);
}

async function readAccounts(db: Database, requestIds: string[]): Promise<Account[]> {
  if (requestIds.length === 0) return [];
  const isOne = sql<boolean>`request_id = any(${requestIds})`;
  const accounts = new Map(
    requestIds.map((requestId): [string, Account] => [
      requestId,
      { requestId, payment: undefined, lines: [], divergences: [] },
    ]),
  );
  const accountOf = ({ requestId }: { requestId: string }): Account => accounts.get(requestId) as Account;
  for (const line of await db.selectFrom('statementLines').selectAll().where(isOne).execute())
    accountOf(line).lines.push(line);
  for (const payment of await readPayments(db, sql`where ${isOne}`)) accountOf(payment).payment = payment;
  for (const divergence of await db
    .selectFrom('divergences')
    .selectAll()
    .where(isOne)
    .orderBy('id')
    .execute())
    accountOf(divergence).divergences.push(divergence);
  return [...accounts.values()];
}

/** Enough to tell the plain case, which is nearly every payment: one charge that stands, listed once or still awaited. */
interface PaymentSummary
  extends Pick<Movement, 'requestId' | 'paymentId' | 'purchaseId' | 'tid' | 'feeCents'> {
  seq: number;
  /** The amount of its only sale, if that is a charge and nothing about it has diverged. */
  soleCents: number | null;
  lines: number;
  listedCents: number | null;
  mayHaveMoved: boolean;
}

async function readSummaries(db: Database, clauses: RawBuilder<unknown>): Promise<PaymentSummary[]> {
  const { rows } = await sql<PaymentSummary>`
    select seq, request_id, id as payment_id, purchase_id, sale.tid, lines, listed_cents, fee_cents,
      case when sales = 1 and is_charged and not has_file_charges and captured_at is null
        and not exists (select from divergences where request_id = payment.request_id offset 0) then sale.cents end as sole_cents,
      captured_at is null and (sales > 0 or lines > 0 or was_confirmed) as may_have_moved
    from (select seq, request_id, id, purchase_id, captured_at, confirmed_at is not null as was_confirmed, file_charges is not null as has_file_charges
        from payments ${clauses}) as payment,
      lateral (select count(*) as sales, bool_and(status = 'charged' and charged_back_cents + undisputed_cents = 0) as is_charged,
          min(amount_cents) as cents, nullif(ltrim(upper(min(tid)), '0'), '') as tid
        from sales where payment_id = payment.id and status <> 'denied') as sale,
      lateral (select count(*) as lines, min(cents) as listed_cents, min(fee_cents) as fee_cents
        from statement_lines where request_id = payment.request_id and type = 'charge') as line
    order by seq desc`.execute(db);
  return rows;
}

function plainCharge(summary: PaymentSummary, day: string): Movement {
  const { requestId, paymentId, purchaseId, tid, feeCents, soleCents, listedCents } = summary;
  return {
    day,
    type: 'charge',
    requestId,
    paymentId,
    purchaseId,
    tid,
    recordedCents: soleCents as number,
    listedCents: listedCents ?? 0,
    feeCents,
    standing: listedCents === null ? 'awaited' : 'listed',
    differences: [],
  };
}
