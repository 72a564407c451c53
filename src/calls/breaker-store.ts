import { isDeepStrictEqual as same } from 'node:util';
import { sql } from 'kysely';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/db/database.ts';
import { ALWAYS, type Condition } from '../platform/db/rows.ts';
import { type Tx, transact } from '../platform/db/transaction.ts';
import { tickNudge } from '../work/periodic.ts';
import type { Room } from '../work/work.ts';
import type { CallTrouble } from './breaker.ts';
import {
  afterNews,
  type BreakerNews,
  type BreakerRules,
  callsForCase,
  type Flow,
  flowOf,
} from './breaker.ts';
import type { CallKey } from './call.ts';
import { markCounted } from './store.ts';

export type BreakerName = 'inserts' | 'sales' | 'captures' | 'voids' | 'fetches' | 'lookups';

export interface BreakerSpec extends BreakerRules {
  name: BreakerName;
  /** For a call that goes even while the others are held. */
  passesHold?: boolean;
}

/** A breaker's row. Its conditions ride on other statements, so a healthy breaker costs no round trip. */
export interface BreakerStore {
  /** Whether a call could start now, if only as a probe. */
  mayCall: () => Condition;
  /** For a claim: calls flow freely, and nothing can change that until the claim has committed. */
  staysOpen: () => Condition;
  /** The same for a probe, which only a hold stops. */
  staysUnheld: () => Condition;
  /** Whether an answered call would be no news to it. */
  isHealthy: () => Condition;
  /** Whether this worker may make the next probe. It then pauses all other calls until that time. */
  takeProbe: (until: Date) => Promise<boolean>;
  /** For a probe that made no call after all. */
  returnProbe: (until: Date) => Promise<void>;
  /** News of a call's outcome names that call, and counts only once. */
  note: (news: BreakerNews, call?: CallKey) => Promise<void>;
}

export function breakerStore(ctx: Context, spec: BreakerSpec): BreakerStore {
  const { name } = spec;
  const row = sql`select from breakers where name = ${name}`;
  const isUnheld = spec.passesHold ? ALWAYS : sql`not held`;
  const isUnpaused = (): Condition => sql`${isUnheld} and coalesce(paused_until <= ${ctx.now()}, true)`;
  return {
    mayCall: () => sql`exists (${row} and ${isUnpaused()})`,
    staysOpen: () => sql`exists (${row} and ${isUnpaused()} and not slowed for share)`,
    staysUnheld: () => sql`exists (${row} and ${isUnheld} for share)`,
    isHealthy: () => sql`exists (${row} and unanswered = 0 and not slowed and trouble is null)`,
    async takeProbe(until) {
      const { numUpdatedRows } = await ctx.db
        .updateTable('breakers')
        .set({ pausedUntil: until })
        .where('name', '=', name)
        .where(sql<boolean>`slowed and ${isUnpaused()}`)
        .executeTakeFirstOrThrow();
      return numUpdatedRows > 0;
    },
    async returnProbe(until) {
      await ctx.db
        .updateTable('breakers')
        .set({ pausedUntil: null })
        .where('name', '=', name)
        .where('pausedUntil', '=', until)
        .execute();
    },
    async note(news, call) {
      // Most questions are about one lost answer among many good ones, and need no lock.
      if ('callEndedAt' in news) {
        const seen = await selectBreaker(ctx.db, name).executeTakeFirstOrThrow();
        if (same(afterNews(seen, news, spec, ctx.now()), seen)) return;
      }
      await transact(ctx, (tx) => takeIn(tx, spec, news, call));
    },
  };
}

async function takeIn(tx: Tx, spec: BreakerSpec, news: BreakerNews, call?: CallKey): Promise<void> {
  const { name } = spec;
  // A worker that freezes in its claim holds this row, and outcomes must not queue up behind it.
  await sql`set local lock_timeout = '1s'`.execute(tx.db);
  const before = await selectBreaker(tx.db, name).forNoKeyUpdate().executeTakeFirstOrThrow();
  if (call && !(await markCounted(tx.db, call))) return;
  const after = afterNews(before, news, spec, tx.now);
  let trouble = news.kind === 'answered' ? null : before.trouble;
  const isTrouble = 'words' in news && callsForCase(after, news);
  if (isTrouble) trouble = { answer: news.words, unanswered: after.unanswered, at: tx.now };
  await tx.db
    .updateTable('breakers')
    .set({
      ...after,
      trouble: trouble ? JSON.stringify(trouble) : null,
      ...('words' in news && { lastFailureAt: tx.now }),
      ...(isTrouble && { lastTroubleAt: tx.now }),
    })
    .where('name', '=', name)
    .execute();

  if (after.slowed !== before.slowed)
    tx.logs.push([{ calls: name }, after.slowed ? 'calls go one at a time' : 'calls flow again']);
  // The sweep adds the jobs of the calls that waited, and runs the breaker's monitor.
  if ((before.slowed && !after.slowed) || Boolean(before.trouble) !== Boolean(trouble))
    tx.nudges.push(tickNudge('sweep'));
}

// oxlint-disable-next-line typescript/explicit-function-return-type -- a query builder's type is inferred
function selectBreaker(db: Database, name: BreakerName) {
  return db.selectFrom('breakers').selectAll().where('name', '=', name);
}

export async function readFlow(db: Database, name: BreakerName, now: Date): Promise<Flow> {
  return flowOf(await selectBreaker(db, name).executeTakeFirstOrThrow(), now);
}

interface CallFailures {
  /** `at` is when a call last showed it. */
  trouble: (CallTrouble & { at: string }) | null;
  lastFailureAt: Date | null;
  lastTroubleAt: Date | null;
}

export async function readCallFailures(db: Database, name: BreakerName): Promise<CallFailures> {
  const { trouble, lastFailureAt, lastTroubleAt } = await selectBreaker(db, name).executeTakeFirstOrThrow();
  return { trouble: trouble as CallFailures['trouble'], lastFailureAt, lastTroubleAt };
}

/** Gives whether that was a change. It waits for claims under way, and no claim commits after it. */
export async function setHeld(tx: Tx, name: BreakerName, held: boolean): Promise<boolean> {
  const { numUpdatedRows } = await tx.db
    .updateTable('breakers')
    .set({ held })
    .where('name', '=', name)
    .where('held', '<>', held)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/** For the sweep. Jobs that a breaker turns back would crowd out its probe, so then only the first by `orderBy` goes. */
export async function roomUnder(
  { db, now }: Context,
  name: BreakerName,
  orderBy?: Room['orderBy'],
): Promise<Room | undefined> {
  const flow = await readFlow(db, name, now());
  return flow === 'open' ? undefined : { limit: Number(flow === 'probing'), orderBy };
}
