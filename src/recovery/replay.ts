import { sql } from 'kysely';
import { togetherOrApart } from '../platform/batches.ts';
import type { Database } from '../platform/db/database.ts';
import type { Tx } from '../platform/db/transaction.ts';
import type { Entry } from '../platform/journal/entry.ts';
import { aboutOf, decode } from '../platform/journal/entry.ts';
import type { Placed } from '../platform/journal/keys.ts';
import { pagesAfter } from '../platform/journal/stream.ts';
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
}

/** Goes on from where an earlier pass ended, to the journal's end. */
export async function replayJournal(ctx: Runtime, tx: Tx, sofar: Replayed): Promise<Replayed> {
  let { place, hasHole, count, refused } = sofar;
  for await (const { entries, followsOn } of pagesAfter(ctx, place)) {
    ctx.stopping.signal.throwIfAborted();
    const lost = await takeUnknown(tx.db, entries);
    const allRefused = [...refused, ...(await putBack(ctx, tx, lost))];
    refused = allRefused.slice(0, MAX_REFUSED);
    hasHole ||= !followsOn || allRefused.length > MAX_REFUSED;
    count += lost.length;
    place = entries.at(-1)?.place ?? place;
  }
  // An entry that reached Redis late may have been in the way, as the end of a purchase's earlier payment is.
  return { place, hasHole, count, refused: await putBack(ctx, tx, refused) };
}

// Any more get no second try.
const MAX_REFUSED = 1000;

/** The entries that the table lacks, each once. It has them from then on. */
async function takeUnknown(db: Database, page: readonly Placed[]): Promise<Entry[]> {
  const entries = new Map(page.filter(({ id }) => id).map(({ id, entry }) => [id, decode(entry)]));
  const { rows } = await sql<{ id: string; isNew: boolean }>`
    insert into journal (id, about) select * from unnest(${[...entries.keys()]}::text[], ${[...entries.values()].map(aboutOf)}::text[])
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
      const tx = { db, settings, now: (some.at(-1) as Entry).at, journal: undefined, nudges: [], logs: [] };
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
