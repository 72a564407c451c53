import { sql } from 'kysely';
import { transact } from '../platform/db/transaction.ts';
import { plus } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';
import { postingsOf } from './announce.ts';
import { kindNamed } from './kind.ts';
import { post } from './outbox.ts';
import type { CaseRow } from './queries.ts';

/** For the sweep. Each grave case that is open, and not calm, alerts again every `ALERT_REMIND_AFTER`. */
export async function remindOfCases(ctx: Runtime): Promise<void> {
  const { settings, features } = ctx;
  const { remindAfter } = settings;
  if (!remindAfter) return;
  const grave = features.cases.filter(({ gravity }) => gravity === 'grave').map(({ name }) => name);
  await transact(ctx, async (tx) => {
    const { rows } = await sql<Pick<CaseRow, 'id' | 'kind' | 'subject'>>`
      update cases set reminded_at = ${tx.now} where id = any(array(
        select id from cases
        where status = 'open' and kind = any(${grave}::text[]) and calm_since is null
          and coalesce(reminded_at, opened_at) <= ${plus(tx.now, -remindAfter)}
        for no key update skip locked))
      returning id, kind, subject`.execute(tx.db);
    if (rows.length === 0) return;

    // A channel that is down gets one alert about a case when it is back, and not one for each reminder.
    const { rows: unsent } = await sql<{ key: string }>`
      select channel || ' ' || (payload ->> 'caseId') as key from outbox
      where due_at is not null and topic = any(${grave}::text[])`.execute(tx.db);
    const waiting = new Set(unsent.map(({ key }) => key));
    const cases = rows.map((row) => ({ ...row, kind: kindNamed(features, row.kind) }));
    const postings = postingsOf(settings, cases, { status: 'open', isReminder: true });
    await post(
      tx,
      postings.filter(({ channel, payload }) => !waiting.has(`${channel} ${payload.caseId}`)),
    );
  });
}
