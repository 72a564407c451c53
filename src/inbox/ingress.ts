import { setImmediate as nextTurn } from 'node:timers/promises';
import { sql } from 'kysely';
import { requestPoll } from '../core/duties.ts';
import type { Context } from '../platform/context.ts';
import { openDatabase } from '../platform/database.ts';
import { describeError } from '../platform/text.ts';
import { SECOND, within } from '../platform/time.ts';
import { transact } from '../platform/transaction.ts';
import { createAnnouncer } from './announcer.ts';
import { BATCH_SIZE, type InboxEvent, newEvent, storeEvents } from './events.ts';
import { spool } from './spool.ts';

export interface Ingress {
  /** Whether the body is now kept, in either store. Settles within two seconds. */
  keep: (body: Buffer) => Promise<boolean>;
  /** Which stores could take a webhook now. */
  probe: () => Promise<{ postgres: boolean; redis: boolean }>;
  close: () => Promise<void>;
}

interface Arrival {
  event: InboxEvent;
  spoolAt: number;
  answer: (kept: boolean) => void;
}

// A slow answer makes PIED switch the webhook off. The three waits add up to less than two seconds.
const POSTGRES_WAIT = SECOND;
const LAST_CHANCE = 200;
const REDIS_WAIT = 500;

// This many in one write means hundreds a second.
const RUSH = 8;

const BATCH_BYTES = 4 * 1024 * 1024;

/** Group commit: bodies that arrive during a write share the next one. */
export function openIngress(ctx: Context): Ingress {
  // Connections of its own, so that no operator's query stands in a webhook's way.
  const db = openDatabase(ctx.settings.database, ctx.log, { size: 2, statementTimeout: 5 * SECOND });
  const waiting: Arrival[] = [];
  const announcer = createAnnouncer(ctx);
  let writing = false;
  let pollTimer: NodeJS.Timeout | undefined;

  function keep(body: Buffer): Promise<boolean> {
    return new Promise((answer) => {
      const event = newEvent('webhook', ctx.now(), body);
      waiting.push({ event, spoolAt: performance.now() + POSTGRES_WAIT, answer });
      if (!writing) void writeAll();
    });
  }

  async function writeAll(): Promise<void> {
    writing = true;
    while (waiting.length > 0) {
      // Requests that have already reached the process join this write, rather than wait for the next.
      await nextTurn();
      const batch = takeBatch(waiting);
      if (await toPostgres(batch)) continue;
      void toRedis(batch);
      while (waiting[0] && waiting[0].spoolAt < performance.now()) void toRedis(takeBatch(waiting));
    }
    writing = false;
  }

  async function toPostgres(batch: Arrival[]): Promise<boolean> {
    const events = batch.map(({ event }) => event);
    try {
      await within(
        Math.max((batch[0]?.spoolAt ?? 0) - performance.now(), LAST_CHANCE),
        storeEvents(db, events),
      );
    } catch (error) {
      ctx.log.warn({ count: events.length, reason: describeError(error) }, 'Postgres did not take webhooks');
      return false;
    }
    for (const { answer } of batch) answer(true);
    announcer.add(events, events.length >= RUSH);
    return true;
  }

  async function toRedis(batch: Arrival[]): Promise<void> {
    const events = batch.map(({ event }) => event);
    const kept = await succeeds(REDIS_WAIT, spool(ctx, events));
    if (!kept) ctx.log.error({ count: events.length }, 'refused webhooks: neither store took them');
    for (const { answer } of batch) answer(kept);
    owePoll();
  }

  /** What was refused, or is lost with Redis, only a poll can bring. Asks for one as soon as Postgres is back. */
  function owePoll(): void {
    pollTimer ??= setTimeout(() => {
      pollTimer = undefined;
      if (!ctx.stopping.signal.aborted) transact(ctx, requestPoll).catch(owePoll);
    }, ctx.settings.sweepInterval).unref();
  }

  async function probe(): ReturnType<Ingress['probe']> {
    const [postgres, redis] = await Promise.all([
      succeeds(POSTGRES_WAIT, sql`select from inbox limit 0`.execute(db)),
      succeeds(REDIS_WAIT, ctx.redis.ping()),
    ]);
    return { postgres, redis };
  }

  async function close(): Promise<void> {
    announcer.flush();
    await succeeds(SECOND, db.destroy());
  }

  return { keep, probe, close };
}

function takeBatch(waiting: Arrival[]): Arrival[] {
  let [count, bytes] = [0, 0];
  for (const { event } of waiting) {
    bytes += event.body.length;
    if (count === BATCH_SIZE || bytes > BATCH_BYTES) break;
    count++;
  }
  return waiting.splice(0, count);
}

function succeeds(ms: number, work: Promise<unknown>): Promise<boolean> {
  return within(ms, work).then(
    () => true,
    () => false,
  );
}
