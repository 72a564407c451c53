import { sql } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import { writeTogether } from '../platform/db/rows.ts';
import type { Tx } from '../platform/db/transaction.ts';
import { Failure, STORE } from '../platform/failure.ts';
import { plus } from '../platform/time.ts';

// The statements of a recovery that are about the database as a whole. recover.ts has their order.

/** `pg_restore` makes a table's triggers and foreign keys after its rows. Rows that it had yet to load would be taken for lost. */
export async function requireWholeCopy(db: Database): Promise<void> {
  const { rows } = await sql`
    select from pg_trigger where tgrelid = 'orders'::regclass and tgname = 'written_with_revision'
    union all select from pg_constraint where contype = 'f' and conrelid in ('sales'::regclass, 'refunds'::regclass)`.execute(
    db,
  );
  if (rows.length < 3) throw new Failure(STORE.beingRestored());
}

export interface Copy {
  journalPlace: string;
  seenAt: Date;
  lastEntry: number;
  lastMessage: number;
}

export async function readCopy(db: Database): Promise<Copy> {
  const { rows } = await sql<Copy>`
    select journal_place, seen_at, (select coalesce(max(seq), 0) from journal) as last_entry,
      (select coalesce(max(id), 0) from outbox) as last_message
    from database_identity`.execute(db);
  return rows[0] as Copy;
}

/** A worker may hold a row as it was in the gap. Its revision must not come round again. */
export async function outrankOpenRows(db: Database): Promise<void> {
  const open = sql`select subject from calls where state in ('due', 'out', 'asking')`;
  await writeTogether(db, [
    sql`update orders set revision = revision + 1000 where code = any(array(${open} and kind = 'insert'))`,
    sql`update payments set revision = revision + 1000 where id = any(array(${open} and kind <> 'insert')::uuid[])`,
  ]);
}

/** A worker may be sending a message of the gap. It will mark that id as sent, so no other message may get it. */
export async function skipMessageIds(db: Database): Promise<void> {
  await sql`select setval('outbox_id_seq', nextval('outbox_id_seq') + 1000000000)`.execute(db);
}

/** Of the cases that the replay opened or closed, only those that are still open are news. */
export async function dropStaleAlerts(db: Database, lastMessage: number): Promise<void> {
  await sql`
    delete from outbox using cases
    where outbox.id > ${lastMessage} and cases.id = (payload ->> 'caseId')::bigint and cases.status = 'closed'`.execute(
    db,
  );
}

/** For each kind of entry, how many subjects it had. */
export async function countPutBack(db: Database, lastEntry: number): Promise<Record<string, number>> {
  const { rows } = await sql<{ kind: string; count: number }>`
    select split_part(about, ' ', 1) as kind, count(distinct about) from journal
    where seq > ${lastEntry} and about <> '' group by 1`.execute(db);
  return Object.fromEntries(rows.map(({ kind, count }) => [kind, count]));
}

/** A void of which there is no record may have just gone, and the acquirer wants a wait between two. */
export async function pauseVoids({ db, settings, now }: Tx): Promise<void> {
  const until = plus(now, settings.timings.voids.pauseAfterGap);
  await sql`update breakers set paused_until = greatest(paused_until, ${until}) where name = 'voids'`.execute(
    db,
  );
}

/** The database is from now on the one that the journal goes with. */
export async function adoptCopy(db: Database, journalPlace: string): Promise<void> {
  await sql`update database_identity set parts = read_identity(), seen_at = now(), journal_place = ${journalPlace}`.execute(
    db,
  );
}
