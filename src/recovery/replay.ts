import { sql } from 'kysely';
import { togetherOrApart } from '../platform/batches.ts';
import type { Database } from '../platform/db/database.ts';
import type { Tx } from '../platform/db/transaction.ts';
import type { Entry, StoredEntry } from '../platform/journal/entry.ts';
import { aboutOf, decode } from '../platform/journal/entry.ts';
import { pagesAfter } from '../platform/journal/stream.ts';
import type { RowEntry } from '../platform/rows/images.ts';
import { describeError } from '../platform/text.ts';
import { MINUTE, msBetween } from '../platform/time.ts';
import type { Replay } from '../ports/feature.ts';
import type { Runtime } from '../ports/runtime.ts';

// Hands the entries that the database lacks to the features that wrote them, a page at a time.

export interface Replayed {
  /** Of the last entry that was read. */
  place: string;
  /** Whether entries may be missing from the journal. */
  hasHole: boolean;
  count: number;
  /** Those that the database refused. */
  refused: Entry[];
  /** Some of the subjects that the copy has itself changed since an entry that it lacked. */
  overtaken: string[];
}

/** Goes on from where an earlier pass ended, to the journal's end. An entry from before `notBefore` is only counted. */
export async function replayJournal(
  ctx: Runtime,
  tx: Tx,
  sofar: Replayed,
  notBefore: Date,
): Promise<Replayed> {
  let { place, hasHole, count, refused, overtaken } = sofar;
  for await (const { entries, followsOn } of pagesAfter(ctx, place)) {
    ctx.stopping.signal.throwIfAborted();
    const page = new Map(entries.filter(({ id }) => id).map(({ id, entry }) => [id, decode(entry)]));
    const newest = await newestInCopy(tx.db, [...page.values()]);
    const unknown = await takeUnknown(tx.db, page, notBefore);
    const lost = unknown.filter(({ at }) => at >= notBefore);
    const conflicts = lost.filter((entry) => isOvertaken(entry, newest.get(aboutOf(entry))));
    overtaken = [...overtaken, ...conflicts.map(({ subject }) => subject)].slice(0, MAX_REFUSED);
    const allRefused = [...refused, ...(await putBack(ctx, tx, lost))];
    refused = allRefused.slice(0, MAX_REFUSED);
    hasHole ||= !followsOn || allRefused.length > MAX_REFUSED;
    count += unknown.length;
    place = entries.at(-1)?.place ?? place;
  }
  // An entry that reached Redis late may have been in the way, as the end of a purchase's earlier payment is.
  return { place, hasHole, count, overtaken, refused: await putBack(ctx, tx, refused) };
}

// Any more get no second try.
const MAX_REFUSED = 1000;

/** An order's or a payment's entries are numbered, which spares comparing the clocks of two machines. */
function isOvertaken(lost: Entry, own: Entry | undefined): boolean {
  if (!own) return false;
  const [number, ownNumber] = [lost, own].map(({ data }) => (data as Partial<RowEntry>).number);
  return number && ownNumber ? ownNumber >= number : own.at > lost.at;
}

/** The copy's own latest entry about each of these subjects, if that entry is recent. */
async function newestInCopy(db: Database, entries: readonly Entry[]): Promise<Map<string, Entry>> {
  const { rows } = await sql<StoredEntry>`
    select about, entry from journal where about = any(${entries.map(aboutOf)}) and entry is not null order by seq`.execute(
    db,
  );
  return new Map(rows.map(({ about, entry }) => [about, decode(entry)]));
}

/** The entries that the table lacks. It has them from then on, and names the subject of each that is to be put back. */
async function takeUnknown(db: Database, entries: Map<string, Entry>, notBefore: Date): Promise<Entry[]> {
  const about = [...entries.values()].map((entry) => (entry.at >= notBefore ? aboutOf(entry) : ''));
  const { rows } = await sql<{ id: string; isNew: boolean }>`
    insert into journal (id, about) select * from unnest(${[...entries.keys()]}::text[], ${about}::text[])
    on conflict (id) do update set entry = null returning id, xmax = 0 as is_new`.execute(db);
  const unknown = new Set(rows.filter(({ isNew }) => isNew).map(({ id }) => id));
  return [...entries].filter(([id]) => unknown.has(id)).map(([, entry]) => entry);
}

/** Gives those that the database refused. */
async function putBack(
  { features, log }: Runtime,
  { db, settings }: Tx,
  entries: readonly Entry[],
): Promise<Entry[]> {
  const refused: Entry[] = [];
  for (const { replay, run } of runsOf(entries, features.replays)) {
    const failures = await togetherOrApart(run, async (some) => {
      if (!replay) throw new Error('A later release wrote this entry');
      const tx = {
        db,
        settings,
        now: (some.at(-1) as Entry).at,
        journal: undefined,
        nudges: [],
        wakeups: [],
        logs: [],
      };
      await sql`savepoint run`.execute(db);
      try {
        await replay.putBack(tx, some, features);
      } catch (error) {
        await sql`rollback to savepoint run`.execute(db);
        throw error;
      } finally {
        await sql`release savepoint run`.execute(db);
      }
    });
    for (const { item, error } of failures) {
      log.warn({ entry: aboutOf(item), reason: describeError(error) }, 'could not put an entry back');
      refused.push(item);
    }
  }
  return refused;
}

/** Neighbours that one feature puts back together. The cases that a run opens get its time, so none spans over a minute. */
function runsOf(
  entries: readonly Entry[],
  replays: readonly Replay[],
): { replay: Replay | undefined; run: Entry[] }[] {
  const runs: { replay: Replay | undefined; run: [Entry, ...Entry[]] }[] = [];
  for (const entry of entries) {
    const [replay, last] = [replays.find(({ kinds }) => kinds.includes(entry.kind)), runs.at(-1)];
    if (last && last.replay === replay && msBetween(last.run[0].at, entry.at) < MINUTE) last.run.push(entry);
    else runs.push({ replay, run: [entry] });
  }
  return runs;
}
