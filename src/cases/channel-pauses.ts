import { sql } from 'kysely';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/db/database.ts';
import { type Condition, isTrue } from '../platform/db/rows.ts';
import { SECOND } from '../platform/time.ts';

// A receiver's rate limit holds for the whole fleet, so these go by the one clock that all share: Postgres's.

// Above the longest gap that any channel keeps between two messages.
const LONGEST_WAIT_FOR_TURN = 4 * SECOND;

const inMs = (ms: number): Condition => sql`date_trunc('milliseconds', now() + ${ms + 1} * interval '1 ms')`;

export function isUnpaused(channel: string): Condition {
  return sql`not exists (select from channels where name = ${channel} and paused_until > now())`;
}

export function isPausedForLong(db: Database, channel: string): Promise<boolean> {
  return isTrue(
    db,
    sql`exists (select from channels where name = ${channel} and paused_until > ${inMs(LONGEST_WAIT_FOR_TURN)})`,
  );
}

/** Pauses the channel for every other sender, and gives when that ends; or null if it is paused for long already. */
export async function takeTurn(
  { db, sleep, stopping }: Context,
  channel: string,
  forMs: number,
): Promise<Date | null> {
  const { rows: paused } = await sql<{ wait: number }>`
    select extract(epoch from paused_until - now())::float8 * 1000 as wait from channels where name = ${channel}
  `.execute(db);
  const wait = paused[0]?.wait ?? 0;
  if (wait > LONGEST_WAIT_FOR_TURN) return null;
  if (wait > 0) await sleep(wait + 2, stopping.signal);
  const { rows } = await sql<{ pausedUntil: Date }>`
    insert into channels values (${channel}, ${inMs(forMs)})
    on conflict (name) do update set paused_until = excluded.paused_until where channels.paused_until <= now()
    returning paused_until`.execute(db);
  return rows[0]?.pausedUntil ?? null;
}

/** It ends the sender's own turn, and shortens no other pause. */
export async function pauseChannel(
  db: Database,
  channel: string,
  forMs: number,
  ownTurn?: Date,
): Promise<void> {
  await sql`
    insert into channels values (${channel}, ${inMs(forMs)})
    on conflict (name) do update set paused_until = excluded.paused_until
      where channels.paused_until = ${ownTurn ?? null} or channels.paused_until < excluded.paused_until`.execute(
    db,
  );
}
