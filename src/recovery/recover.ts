import { sql } from 'kysely';
import { openDatabase } from '../platform/db/database.ts';
import { isTrue } from '../platform/db/rows.ts';
import type { Tx } from '../platform/db/transaction.ts';
import { transact } from '../platform/db/transaction.ts';
import { recordDeed } from '../platform/history/audit.ts';
import { REPLAY_LOCK } from '../platform/journal/journal.ts';
import { isBefore } from '../platform/journal/keys.ts';
import type { JournalFacts } from '../platform/journal/stream.ts';
import {
  beginAnew,
  beginEpoch,
  noteCaughtUp,
  readFacts,
  readReach,
  readTip,
} from '../platform/journal/stream.ts';
import { DAY, MINUTE, plus } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';
import { tickNudge } from '../work/periodic.ts';
import { requestPoll } from '../work/scheduled-tasks.ts';
import { signsOfRewind } from './check.ts';
import {
  adoptCopy,
  type Copy,
  countPutBack,
  dropStaleAlerts,
  outrankOpenRows,
  pauseVoids,
  readCopy,
  requireWholeCopy,
  skipMessageIds,
} from './copy.ts';
import { reportRewind } from './follow-up.ts';
import { type Replayed, replayJournal } from './replay.ts';

// What happens when the database shows a sign of a rewind, from top to bottom. It is one transaction, so a replay that
// is interrupted leaves nothing behind, and begins again.

// An advisory lock, by which one process does the work while the others only wait.
const ONE_AT_A_TIME = 28_002;

/** Gives false if another process is at it. `declaredBy` is an operator who says that the database was restored. */
export async function recover(ctx: Runtime, declaredBy: string | null = null): Promise<boolean> {
  // A long replay must not take a connection from the pool, nor keep to its timeouts.
  const db = openDatabase(ctx.settings.database, ctx.log, { size: 1, statementTimeout: MINUTE });
  return transact({ ...ctx, db, catchUp: () => Promise.resolve(false) }, async (tx) => {
    if (!(await isTrue(tx.db, sql`pg_try_advisory_xact_lock(${ONE_AT_A_TIME})`))) return false;
    await requireWholeCopy(tx.db);
    await sql`select pg_advisory_xact_lock(${REPLAY_LOCK})`.execute(tx.db);
    const facts = await catchUp(ctx, tx, declaredBy);
    // Before the commit, or a `vigia restored` that waits for the lock could find neither a sign nor this note.
    if (facts) await noteCaughtUp(ctx, facts);
    return true;
  }).finally(() => db.destroy());
}

/** Gives what is then known of the journal, or nothing if there was nothing to do. */
async function catchUp(
  ctx: Runtime,
  scope: Tx,
  declaredBy: string | null,
): Promise<JournalFacts | undefined> {
  const { db } = scope;
  const [copy, facts, reach] = await Promise.all([readCopy(db), readFacts(ctx), readReach(ctx)]);
  await skipMessageIds(db);
  const { replayed, signs } = await replay(ctx, scope, copy, facts);
  // Nothing else writes until the commit, so what follows has no need to look at the journal's end.
  const journal = {
    entries: scope.journal?.entries ?? [],
    tip: () => Promise.resolve({ epoch: '', ids: [] }),
  };
  const tx = { ...scope, now: ctx.now(), journal };

  if (declaredBy)
    await recordDeed(tx, {
      entity: 'database',
      action: 'declare-restore',
      subject: 'database',
      operator: declaredBy,
    });
  // With no sign, an operator means the rewind that has just been dealt with, or else one that took Redis back too.
  const wasDealtWith = facts.caughtUpAt && facts.caughtUpAt > plus(facts.now, -DAY);
  if (signs.length === 0 && (!declaredBy || wasDealtWith)) return undefined;

  const refused = [...new Set([...replayed.refused.map(({ subject }) => subject), ...replayed.overtaken])];
  const isRecentPartKnown = signs.length > 0 && facts.isRunChecked && refused.length === 0;
  const isCovered = isRecentPartKnown && !replayed.hasHole;
  const since = isCovered ? facts.since : await beginAnew(ctx, facts);
  await adoptCopy(db, replayed.place);
  await outrankOpenRows(db);
  await requestPoll(tx);
  tx.nudges.push(tickNudge('sweep'), tickNudge('deadline'));
  if (isCovered && replayed.count === 0) {
    tx.logs.push([{ signs }, 'the database has moved, and lost nothing']);
    return facts;
  }

  // A fleet that ran on a copy with no sign has overwritten `seen_at`, and the copy's time is unknown.
  const isOverwritten =
    signs.length === 0 && copy.seenAt > plus(tx.now, -tx.settings.timings.fleet.goneAfter);
  const rewind = {
    copyFrom: isOverwritten ? null : copy.seenAt,
    noticedAt: tx.now,
    isCovered,
    polledAt: null,
  };
  await db
    .insertInto('rewinds')
    .values({ ...rewind, signs, declaredBy })
    .execute();
  await dropStaleAlerts(db, copy.lastMessage);
  const putBack = await countPutBack(db, copy.lastEntry);
  if (!isCovered) await pauseVoids(tx);
  for (const { finish } of ctx.features.replays) await finish?.(tx, rewind);
  await reportRewind(tx, rewind, {
    signs,
    declaredBy,
    putBack,
    refused: refused.slice(0, 20),
    ...(!isCovered && { unknownUntil: (isRecentPartKnown && reach ? reach : tx.now).toISOString() }),
  });
  tx.logs.push([{ signs, declaredBy, isCovered, entries: replayed.count }, 'the database has gone back']);
  return { ...facts, since };
}

async function replay(
  ctx: Runtime,
  tx: Tx,
  copy: Copy,
  { since }: JournalFacts,
): Promise<{ replayed: Replayed; signs: string[] }> {
  const { db } = tx;
  const [tip, ofIdentity] = [await readTip(ctx), await signsOfRewind(db, [])];
  const start = {
    place: copy.journalPlace,
    hasHole: !since || isBefore(copy.journalPlace, since),
    count: 0,
    refused: [],
    overtaken: [],
  };
  // A database that has never followed the journal is new, or an earlier release has run on it. What came before is not its own.
  const notBefore = copy.journalPlace === '0-0' ? copy.seenAt : new Date(0);
  await sql`select set_config('vigia.replaying', 'on', true)`.execute(db);
  let replayed = await replayJournal(ctx, tx, start, notBefore);
  if (ofIdentity.length + replayed.count > 0) {
    await beginEpoch(ctx);
    replayed = await replayJournal(ctx, tx, replayed, notBefore);
  }
  await sql`select set_config('vigia.replaying', 'off', true)`.execute(db);
  // The database has now met every one of these, though its table may have dropped one that reached Redis late.
  await sql`insert into journal (id, about) select unnest(${tip.ids}::text[]), '' on conflict do nothing`.execute(
    db,
  );
  return { replayed, signs: [...ofIdentity, ...(replayed.count > 0 ? ['journal'] : [])] };
}
