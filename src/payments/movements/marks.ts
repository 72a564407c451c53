import { isDeepStrictEqual as same } from 'node:util';
import type { RawBuilder } from 'kysely';
import { sql } from 'kysely';
import type { Settings } from '../../platform/config/settings.ts';
import { dayInSql, dayOf } from '../../platform/days.ts';
import type { Write } from '../../platform/db/rows.ts';
import type { Moment, Tx } from '../../platform/db/transaction.ts';
import type { Change } from '../../platform/rows/writer.ts';
import { chargedAtOf, type StoredPayment } from '../payment.ts';
import type { RecordedReversal } from './recorded.ts';
import { recordedCharges } from './recorded.ts';

// The sums of a day are stored, so whatever may change them marks that day, in its own transaction. Today needs no
// mark, since its sums are never taken as final.

function marking(days: RawBuilder<unknown>, now: Date): RawBuilder<unknown> {
  return sql`
    insert into payment_days as marked (day, changes, due_at) select day, 1, ${now} from (${days}) as days (day) order by day
    on conflict (day) do update set changes = marked.changes + 1, due_at = least(marked.due_at, excluded.due_at)`;
}

/** `days` selects each day once. */
export async function markDays({ db, now }: Tx, days: RawBuilder<unknown>): Promise<void> {
  await marking(days, now).execute(db);
}

/** Selects the days on which something of these requests may pair up differently, once either side has more. */
export function daysOfLines(requestIds: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`
    select day from statement_lines where day is not null and request_id in (${requestIds})
    union select day from unsettled_movements where request_id in (${requestIds})`;
}

/** Selects the days on which the record may have put a reversal of these requests. */
export function daysOfReversals(settings: Settings, requestIds: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`
    select ${dayInSql(settings, sql`at`)} from payments, lateral (
      select refunded_at from refunds where payment_id = payments.id
      union all select sent_at from calls where kind = 'void' and subject = payments.id::text
      union all select charged_back_at from sales where payment_id = payments.id) as times (at)
    where request_id in (${requestIds}) and at is not null`;
}

export function markingOfChanges(
  changes: readonly Change<StoredPayment>[],
  { settings, now }: Moment,
): Write {
  const today = dayOf(settings, now);
  // A payment of today has no past, unless it repeats one that a restore took away.
  const touched = changes
    .filter(({ before, after }) => before.call.isUnrecorded || dayOf(settings, after.acceptedAt) < today)
    .filter(({ before, after }) => !same(recordOf(before), recordOf(after)));
  if (touched.length === 0) return undefined;
  const days = touched
    .flatMap(timesTouched)
    .map((time) => dayOf(settings, time))
    .filter((day) => day < today);
  const requestIds = sql`select unnest(${touched.map(({ after }) => after.requestId)}::text[])`;
  return marking(sql`select unnest(${days}::text[]) union ${daysOfLines(requestIds)}`, now);
}

function recordOf(payment: StoredPayment): { charges: object[]; reversals: RecordedReversal[] } {
  const charges = recordedCharges(payment, () => true);
  return {
    charges: charges.map(({ tid, cents }) => ({ tid, cents })),
    reversals: charges.flatMap(({ reversals }) => reversals),
  };
}

/** One reversal may take another's line, so all of them count. The sale's day is left alone if it can be, since it is costly to sum. */
function timesTouched({ before, after }: Change<StoredPayment>): Date[] {
  const [old, current] = [recordOf(before), recordOf(after)];
  const times = [...old.reversals, ...current.reversals]
    .filter(({ isUnproven }) => !isUnproven)
    .map(({ at }) => at ?? chargedAtOf(after));
  if (same(old.charges, current.charges)) return times;
  return [...times, chargedAtOf(after), ...(old.charges.length > 0 ? [chargedAtOf(before)] : [])];
}
