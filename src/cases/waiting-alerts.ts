import { sql } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import type { Condition } from '../platform/db/rows.ts';
import type { Alert } from '../ports/alerts.ts';
import type { CaseNews } from './announce.ts';
import type { Digest } from './digest.ts';
import type { Posted } from './outbox.ts';

// Each new alert starts a pass over its channel, and a flood or a dead channel holds thousands. So a pass reads only
// the ends of a line, through the indexes `alerts_by_status` and `alerts_by_subject`, whose terms these queries repeat.

/** Earlier releases stored each alert in words, and those are sent as they are. */
export type AlertMessage = Posted & { payload: CaseNews | Digest | Alert };

/** Fits the name of every alert channel, of this release or an earlier one. */
export const ALERT_CHANNELS = /alert/;

/** The alerts of one kind and status on one channel. */
interface Line {
  channel: string;
  kind: string;
  status: Alert['status'];
}

// Statistics from a calm day say that nothing waits, and then any index seems as good. These terms fit only those two.
const IS_ALERT = sql`channel ~ ${sql.lit(ALERT_CHANNELS.source)}`;
const SENT_AT = sql`coalesce(sent_at, 'infinity')`;

const waitsOn = (channel: string): Condition =>
  sql`case when ${IS_ALERT} and sent_at is null then channel end = ${channel}`;

const isInLine = ({ channel, kind, status }: Line): Condition =>
  sql`case when ${IS_ALERT} then channel end = ${channel} and topic = ${kind} and payload ->> 'status' = ${status}`;

/** It steps from each kind to the next. */
export async function kindsWaiting(db: Database, channel: string): Promise<string[]> {
  const after = (kind: Condition): Condition =>
    sql`(select topic from outbox where ${waitsOn(channel)} and topic > ${kind} order by topic limit 1)`;
  const { rows } = await sql<{ kind: string }>`
    with recursive kinds (kind) as (
      select ${after(sql`''`)} union all select ${after(sql`kind`)} from kinds where kind is not null)
    select kind from kinds where kind is not null`.execute(db);
  return rows.map(({ kind }) => kind);
}

/**
 * Of the oldest `limit` that wait, those that may go. One subject's alerts go in order, so that the last word on a
 * case is always the true one.
 */
export async function headOf(db: Database, line: Line, limit: number): Promise<AlertMessage[]> {
  const { rows } = await sql<AlertMessage>`
    select * from (
      select * from outbox where ${isInLine(line)} and ${SENT_AT} = 'infinity' order by id limit ${limit}) as head
    where id = (
      select id from outbox
      where ${waitsOn(line.channel)} and topic = ${line.kind}
        and coalesce(payload ->> 'subject', '') = coalesce(head.payload ->> 'subject', '')
      order by id limit 1)
    order by id`.execute(db);
  return rows;
}

/** When the newest of those that wait was posted. */
export async function lastJoinedAt(db: Database, line: Line): Promise<Date | undefined> {
  const { rows } = await sql<{ createdAt: Date }>`
    select created_at from outbox where ${isInLine(line)} and ${SENT_AT} = 'infinity' order by id desc limit 1`.execute(
    db,
  );
  return rows[0]?.createdAt;
}

/** It counts no further than `limit`. */
export async function countSentSince(db: Database, line: Line, since: Date, limit: number): Promise<number> {
  const { rows } = await sql`
    select from outbox where ${isInLine(line)} and ${SENT_AT} > ${since} and ${SENT_AT} < 'infinity' limit ${limit}`.execute(
    db,
  );
  return rows.length;
}
