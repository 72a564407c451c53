import { sql } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import { isTrue } from '../platform/db/rows.ts';
import { IS_BEHIND, IS_CATCHING_UP } from '../platform/db/transaction.ts';
import type { StoredEntry } from '../platform/journal/entry.ts';
import { appendLeftOver, knowsEntries } from '../platform/journal/journal.ts';
import type { Placed } from '../platform/journal/keys.ts';
import { isBefore, timeOf } from '../platform/journal/keys.ts';
import {
  append,
  beginAnew,
  hasPlace,
  noteRunChecked,
  pagesAfter,
  readFacts,
  readTip,
  tidyJournal,
} from '../platform/journal/stream.ts';
import { plus, SECOND } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';

// Every process holds the database against the journal every ten seconds. Usually this only confirms that Redis has the
// latest entries, and adds any that it lacks.

// A Redis that crashes loses its last second or so. An entry that it has had for longer counts as kept.
const KEPT_AFTER = 3 * SECOND;

export async function checkJournal(ctx: Runtime): Promise<void> {
  try {
    await confirmEntries(ctx);
  } catch (error) {
    const { code } = error as { code?: string };
    if (code === IS_BEHIND) await ctx.catchUp();
    else if (code !== IS_CATCHING_UP) throw error;
  }
}

async function confirmEntries(ctx: Runtime): Promise<void> {
  const { db } = ctx;
  await appendLeftOver(ctx);
  // First, so that a copy is replayed as it was found, and its case can say how far the journal reached.
  await isTrue(db, knowsEntries((await readTip(ctx)).ids));
  const lastSeq = sql<number | null>`(select max(seq) from journal where entry is not null)`.as('lastSeq');
  const start = await db
    .selectFrom('databaseIdentity')
    .select(['journalPlace', lastSeq])
    .executeTakeFirstOrThrow();
  const facts = await readFacts(ctx);
  let place = start.journalPlace;
  // A place before `since` is on its way there, after a loss that is known already.
  const known = facts.since && (isBefore(place, facts.since) || (await hasPlace(ctx, place))) && facts.since;
  const since = known || (await beginAnew(ctx, facts));
  const isKept = (entry: Placed): boolean =>
    timeOf(entry.place) < plus(facts.now, -KEPT_AFTER) || !isBefore(since, entry.place);

  const tooRecent: string[] = [];
  for await (const { entries } of pagesAfter(ctx, place)) {
    const kept = entries.filter(isKept);
    const next = kept.at(-1)?.place ?? place;
    if (!(await advance(db, { from: place, to: next }, entries, kept))) return;
    tooRecent.push(...entries.slice(kept.length).map(({ id }) => id));
    place = next;
  }

  await appendMissing(ctx, start.lastSeq ?? 0, tooRecent);
  if (!facts.isRunChecked) await noteRunChecked(ctx, facts);
  await tidyJournal(ctx);
}

const idsOf = (entries: readonly Placed[]): string[] => [
  ...new Set(entries.map(({ id }) => id).filter(Boolean)),
];

/** It fails if the database lacks one of the entries. Gives false if another process has moved the place meanwhile. */
async function advance(
  db: Database,
  { from, to }: { from: string; to: string },
  seen: Placed[],
  kept: Placed[],
): Promise<boolean> {
  const { rows } = await sql`
    with moved as (
      update database_identity set journal_place = ${to}, seen_at = now(), parts = parts || read_identity()
      where ${knowsEntries(idsOf(seen))} and journal_place = ${from} returning 1
    ), confirmed as (
      update journal set entry = null where id = any(${idsOf(kept)}) and entry is not null and exists (select from moved)
    )
    select from moved`.execute(db);
  return rows.length > 0;
}

/** Those whose process died after its commit, or that Redis did not take or has lost. */
async function appendMissing(ctx: Runtime, lastSeq: number, tooRecent: readonly string[]): Promise<void> {
  for (let after = 0; after < lastSeq; ) {
    const { rows } = await sql<StoredEntry & { seq: number }>`
      select id, entry, seq from journal
      where entry is not null and seq > ${after} and seq <= ${lastSeq} and id <> all(${tooRecent})
      order by seq limit 200`.execute(ctx.db);
    if (rows.length > 0) await append(ctx, rows);
    after = rows.at(-1)?.seq ?? lastSeq;
  }
}

/** The signs of a rewind that show now. It changes nothing. */
export async function signsOfRewind(db: Database, entryIds: readonly string[]): Promise<string[]> {
  const { rows } = await sql<{ signs: string[] }>`select signs_of_rewind(${entryIds}) as signs`.execute(db);
  return rows[0]?.signs ?? [];
}
