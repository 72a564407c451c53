import type { RawBuilder } from 'kysely';
import { sql } from 'kysely';
import { dayOf } from '../../platform/days.ts';
import type { Write } from '../../platform/db/rows.ts';
import type { Moment, Tx } from '../../platform/db/transaction.ts';
import type { Change } from '../../platform/rows/writer.ts';
import type { StoredPayment } from '../payment.ts';
import { recordedCharges } from './recorded.ts';

// The sums of a day are stored, so whatever may change them marks that day, in its own transaction. Today needs no
// mark, since its sums are never taken as final.

function marking(days: RawBuilder<unknown>, now: Date): RawBuilder<unknown> {
  return sql`
    insert into payment_days as marked (day, changes, due_at) select day, 1, ${now} from (${days}) as days (day) order by day
    on conflict (day) do update set changes = marked.changes + 1, due_at = coalesce(marked.due_at, excluded.due_at)`;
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

export function markingOfChanges(
  changes: readonly Change<StoredPayment>[],
  { settings, now }: Moment,
): Write {
  const today = dayOf(settings, now);
  const touched = changes
    .filter(({ after }) => after.call.isUnrecorded || dayOf(settings, after.acceptedAt) < today)
    .map(({ before, after }) => ({ requestId: after.requestId, times: timesThatDiffer(before, after) }))
    .filter(({ times }) => times.length > 0);
  if (touched.length === 0) return undefined;
  const days = touched
    .flatMap(({ times }) => times.map((time) => dayOf(settings, time)))
    .filter((day) => day < today);
  const requestIds = sql`select unnest(${touched.map(({ requestId }) => requestId)}::text[])`;
  return marking(sql`select unnest(${days}::text[]) union ${daysOfLines(requestIds)}`, now);
}

/** The times of the charges and reversals that only one of the two has. */
function timesThatDiffer(before: StoredPayment, after: StoredPayment): Date[] {
  const recordOf = (payment: StoredPayment): Map<string, Date> =>
    new Map(
      recordedCharges(payment, () => true)
        .flatMap(({ tid, cents, reversals }) => [
          { tid, cents, at: null },
          ...reversals.filter(({ isUnproven }) => !isUnproven),
        ])
        .map((entry) => [JSON.stringify(entry), entry.at ?? payment.acceptedAt]),
    );
  const [old, current] = [recordOf(before), recordOf(after)];
  return [...old, ...current].filter(([entry]) => old.has(entry) !== current.has(entry)).map(([, at]) => at);
}
