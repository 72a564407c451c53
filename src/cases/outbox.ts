import { type Selectable, sql } from 'kysely';
import { z } from 'zod';
import type { Nudge } from '../../queues/producer.ts';
import type { Context } from '../platform/context.ts';
import type { Database } from '../platform/db/database.ts';
import { ALWAYS, type Condition, type Write, writeTogether } from '../platform/db/rows.ts';
import type { OutboxTable } from '../platform/db/tables.ts';
import type { Tx } from '../platform/db/transaction.ts';
import { identifier } from '../platform/http/route.ts';
import { asStored, inEnglish } from '../platform/message.ts';
import { Stuck } from '../platform/stuck.ts';
import { backoff, plus } from '../platform/time.ts';
import type { Pace, Refusal } from '../ports/call.ts';
import type { Runtime } from '../ports/runtime.ts';
import type { Work } from '../work/work.ts';
import { work } from '../work/work.ts';
import { isUnpaused, pauseChannel, takeTurn } from './channel-pauses.ts';

export type Posted = Selectable<OutboxTable>;

/** Messages of one topic go out in the order in which they were posted. */
export interface Posting {
  channel: string;
  topic: string;
  payload: object;
}

/** Stores messages with the change that caused them. Each is then sent at least once. */
export async function post(tx: Tx, postings: readonly Posting[]): Promise<void> {
  await writeTogether(tx.db, [postingOf(postings, tx.now)]);
  tx.nudges.push(...[...new Set(postings.map(({ channel }) => channel))].map(notifyNudge));
}

export function postingOf(postings: readonly Posting[], now: Date, onlyIf = ALWAYS): Write {
  if (postings.length === 0) return undefined;
  const rows = postings.map((posting) => ({ ...posting, payload: JSON.stringify(posting.payload) }));
  return sql`
    insert into outbox (channel, topic, payload, created_at, due_at)
    select channel, topic, payload::json, ${now}, ${now}
    from json_to_recordset(${JSON.stringify(rows)}) as posting (channel text, topic text, payload text)
    where ${onlyIf}
  `;
}

// A shop event's body holds the payment's metadata, and an alert that an earlier release worded may quote a customer.
const WITHOUT_WORDS = sql<string>`(payload::jsonb - 'body' - 'lines')::json`;

/**
 * Sends messages as one delivery. After a refusal they fall due again, later each time. Gives false if
 * the channel is paused, or another worker already has them.
 */
export async function sendMessages(
  ctx: Context,
  messages: readonly Posted[],
  pace: Pace,
  send: () => Promise<Refusal | undefined>,
): Promise<boolean> {
  const { channel } = messages[0] as Posted;
  const ids = messages.map(({ id }) => id);
  const leaseMs = 1.5 * pace.timeout;
  const turn = pace.gap === undefined ? undefined : await takeTurn(ctx, channel, leaseMs);
  if (turn === null) return false;
  const attempts = await lease(ctx, ids, plus(ctx.now(), leaseMs), turn ? ALWAYS : isUnpaused(channel));
  const refusal = attempts === undefined ? undefined : await send();

  const now = ctx.now();
  const pause = refusal?.pauseMs ?? pace.gap;
  if (pause !== undefined) await pauseChannel(ctx.db, channel, pause, turn);
  if (attempts === undefined) return false;
  const retryAt = plus(now, backoff(attempts, ctx.settings.timings.messages.retry));
  await ctx.db
    .updateTable('outbox')
    .set(
      refusal
        ? { dueAt: retryAt, lastError: asStored(refusal.reason) }
        : { dueAt: null, sentAt: now, payload: WITHOUT_WORDS },
    )
    .where((eb) => eb('id', '=', eb.fn.any(eb.val(ids))))
    .where('sentAt', 'is', null)
    .execute();
  if (refusal) throw new Stuck(`${channel} did not take a message: ${inEnglish(refusal.reason)}`);
  return true;
}

async function lease(
  ctx: Context,
  ids: number[],
  until: Date,
  onlyIf: Condition,
): Promise<number | undefined> {
  const leased = await ctx.db
    .updateTable('outbox')
    .set((eb) => ({ dueAt: until, attempts: eb('attempts', '+', 1) }))
    .where((eb) => eb('id', '=', eb.fn.any(eb.val(ids))))
    .where('dueAt', '<=', ctx.now())
    .where(onlyIf.$castTo<boolean>())
    .returning('attempts')
    .execute();
  return leased.length === 0 ? undefined : Math.max(...leased.map(({ attempts }) => attempts));
}

/** The due messages that no earlier one of their topic is holding back. */
export function nextOfEachTopic(
  { db, now }: Context,
  channel: string,
  limit: number,
  onlyIf: Condition,
): Promise<Posted[]> {
  return db
    .selectFrom('outbox')
    .selectAll()
    .where('channel', '=', channel)
    .where('dueAt', '<=', now())
    .where(onlyIf.$castTo<boolean>())
    .where(
      sql<boolean>`id = (select min(id) from outbox earlier
        where earlier.channel = outbox.channel and earlier.topic = outbox.topic and earlier.sent_at is null)`,
    )
    .orderBy('dueAt')
    .limit(limit)
    .execute();
}

export function oldestUnsent(db: Database, channel: string): Promise<Posted | undefined> {
  const unsent = db.selectFrom('outbox').where('channel', '=', channel).where('dueAt', 'is not', null);
  return unsent.selectAll().orderBy('createdAt').limit(1).executeTakeFirst();
}

/** The channels that have a message which was due by `time`. */
export async function channelsDueBy(db: Database, time: Date): Promise<string[]> {
  const rows = await db
    .selectFrom('outbox')
    .select('channel')
    .distinct()
    .where('dueAt', '<=', time)
    .execute();
  return rows.map(({ channel }) => channel);
}

/** The work of sending on the channels whose names fit. */
export function sendingOn(
  kind: string,
  channels: RegExp,
  send: (ctx: Runtime, channel: string) => Promise<void>,
): Work {
  return work({
    kind,
    queue: 'notify',
    job: z.object({ channel: identifier(500).regex(channels) }),
    name: ({ channel }) => channel,
    rows: sql`
      select channel, min(due_at) as due_at, bool_or(attempts > 0) as is_failing
      from outbox where due_at is not null and channel ~ ${channels.source} group by channel`,
    // Behind a pause that the receiver asked for, a flood or an earlier message.
    mayWait: async () => true,
    run: (ctx, { channel }) => send(ctx, channel),
  });
}

export function notifyNudge(channel: string): Nudge {
  return { queue: 'notify', name: channel, data: { channel } };
}
