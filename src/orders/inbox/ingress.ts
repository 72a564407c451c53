import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Context } from '../../platform/context.ts';
import { openDatabase, postgresProblem } from '../../platform/db/database.ts';
import type { Problem } from '../../platform/http/problem.ts';
import { redisProblem } from '../../platform/redis.ts';
import { describeError } from '../../platform/text.ts';
import { SECOND, within } from '../../platform/time.ts';
import type { RawEvent } from '../../ports/order-source.ts';
import { createAnnouncer } from './announcer.ts';
import { BATCH_SIZE, newEvent, storeEvents } from './events.ts';
import { createLossReporter } from './losses.ts';
import { spool, spoolHasRoom } from './spool.ts';

export interface Ingress {
  /** Whether the body is now kept, in either store. Settles within two seconds. */
  keep: (body: Buffer, traceparent?: string) => Promise<boolean>;
  /** For a webhook that had the secret and could not be read. Its order is then left to a poll. */
  noteRefusal: (problem: Problem) => void;
  /** Which stores could take a webhook now. */
  probe: () => Promise<{ postgres: boolean; redis: boolean }>;
  close: () => Promise<void>;
}

interface Arrival {
  event: RawEvent;
  spoolAt: number;
  /** Until then, it goes round again if neither store takes it. */
  retryUntil: number;
  answer: (kept: boolean) => void;
}

// A slow answer makes PIED switch the webhook off. However the waits add up, they stay under two seconds.
const POSTGRES_WAIT = SECOND;
const LAST_CHANCE = 200;
const REDIS_WAIT = 500;
const RETRY_PAUSE = 200;

// This many in one write means hundreds a second.
const RUSH = 8;

const BATCH_BYTES = 2 * 1024 * 1024;

/** Group commit: bodies that arrive during a write share the next one. */
export function openIngress(ctx: Context): Ingress {
  // Connections of its own, so that no operator's query stands in a webhook's way.
  const db = openDatabase(ctx.settings.database, ctx.log, { size: 2, statementTimeout: 5 * SECOND });
  const waiting: Arrival[] = [];
  const announcer = createAnnouncer(ctx);
  const noteLoss = createLossReporter(ctx);
  let writing = false;

  function keep(body: Buffer, traceparent?: string): Promise<boolean> {
    return new Promise((answer) => {
      const event = newEvent('webhook', ctx.now(), body, traceparent);
      const spoolAt = performance.now() + POSTGRES_WAIT;
      enqueue([{ event, spoolAt, retryUntil: spoolAt - RETRY_PAUSE, answer }]);
    });
  }

  function enqueue(arrivals: Arrival[]): void {
    waiting.push(...arrivals);
    if (!writing) void writeAll();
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
    const reason = await within(REDIS_WAIT, spool(ctx, events)).then(() => undefined, describeError);
    noteLoss();
    // A refusal can switch the webhook off, so there is none while either store may yet come back in time.
    if (reason && batch.every(({ retryUntil }) => performance.now() < retryUntil))
      return void setTimeout(enqueue, RETRY_PAUSE, batch);
    if (reason) ctx.log.error({ count: events.length, reason }, 'refused webhooks: neither store took them');
    for (const { answer } of batch) answer(!reason);
  }

  async function probe(): ReturnType<Ingress['probe']> {
    const [postgres, redis] = await Promise.all([
      postgresProblem(db, POSTGRES_WAIT).then((problem) => !problem),
      Promise.all([redisProblem(ctx.redis, REDIS_WAIT), within(REDIS_WAIT, spoolHasRoom(ctx))]).then(
        ([problem, hasRoom]) => !problem && hasRoom,
        () => false,
      ),
    ]);
    return { postgres, redis };
  }

  async function close(): Promise<void> {
    announcer.flush();
    await Promise.allSettled([within(SECOND, db.destroy())]);
  }

  function noteRefusal({ status, message, said }: Problem): void {
    ctx.log.error({ status, reason: message }, 'refused a webhook');
    noteLoss({ status, reason: said });
  }

  return { keep, noteRefusal, probe, close };
}

function takeBatch(waiting: Arrival[]): Arrival[] {
  let [count, bytes] = [0, 0];
  for (const { event } of waiting) {
    bytes += event.body.length;
    // Turned into UTF-8, one body may be larger than a whole batch.
    if (count === BATCH_SIZE || (count > 0 && bytes > BATCH_BYTES)) break;
    count++;
  }
  return waiting.splice(0, count);
}
