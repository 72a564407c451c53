import { sql } from 'kysely';
import { deliver, type Message } from '../core/outbox.ts';
import type { Context } from '../platform/context.ts';
import { Stuck } from '../platform/stuck.ts';
import { isDue, plus } from '../platform/time.ts';
import { mergeAlerts } from './alerts.ts';
import { type Alert, alertChannels } from './channels.ts';
import { floodWindow, paceAlerts, SINGLY } from './flood.ts';

type AlertMessage = Message & { payload: Alert };

/** Sends what is due on one channel. A kind that fails holds up no other. */
export async function sendAlerts(ctx: Context, channel: string): Promise<void> {
  const send = alertChannels(ctx.settings)[channel];
  if (!send) throw new Stuck(`Alerts wait for ${channel}, which this process has no setting for`);

  /** Gives whether anything went. */
  async function sendSome(waiting: AlertMessage[]): Promise<boolean> {
    const [oldest, newest] = [waiting[0], waiting.at(-1)];
    if (!oldest || !newest || !isDue(oldest.dueAt, ctx.now())) return false;
    const recentlySent = await countRecentlySent(ctx, channel, oldest.topic, oldest.payload.status);
    const pace = paceAlerts(
      { waiting: waiting.length, newestAt: newest.createdAt, recentlySent },
      ctx.settings.sweepInterval,
      ctx.now(),
    );
    if (pace === 'hold') return false;

    const due = waiting.filter(({ dueAt }) => isDue(dueAt, ctx.now()));
    for (const group of pace === 'merged' ? [due] : due.map((message) => [message])) {
      const [first, ...others] = group.map(({ payload }) => payload) as [Alert, ...Alert[]];
      await deliver(ctx, group, async () => send?.(ctx.http, mergeAlerts(ctx.settings, first, others)));
    }
    return true;
  }

  async function sendKind(kind: string): Promise<void> {
    const next = await nextOfEachSubject(ctx, channel, kind);
    const opened = await sendSome(next.filter(({ payload }) => payload.status === 'open'));
    const closed = await sendSome(next.filter(({ payload }) => payload.status === 'closed'));
    if (opened || closed) await sendKind(kind);
  }

  const results = await Promise.allSettled((await kindsDue(ctx, channel)).map(sendKind));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}

async function kindsDue({ db, now }: Context, channel: string): Promise<string[]> {
  const rows = await db
    .selectFrom('outbox')
    .select('topic')
    .distinct()
    .where('channel', '=', channel)
    .where('dueAt', '<=', now())
    .execute();
  return rows.map(({ topic }) => topic);
}

const alertStatus = sql<Alert['status']>`payload ->> 'status'`;

/** One subject's alerts go in order, so that the last word on a case is always the true one. */
async function nextOfEachSubject({ db }: Context, channel: string, kind: string): Promise<AlertMessage[]> {
  const waiting = await db
    .selectFrom('outbox')
    .selectAll()
    .where((eb) => eb.and({ channel, topic: kind }))
    .where('sentAt', 'is', null)
    .orderBy('id')
    .limit(25_000)
    .$castTo<AlertMessage>()
    .execute();
  const firsts = new Map<string | null, AlertMessage>();
  for (const message of waiting) {
    if (!firsts.has(message.payload.subject)) firsts.set(message.payload.subject, message);
  }
  return [...firsts.values()];
}

async function countRecentlySent(
  ctx: Context,
  channel: string,
  kind: string,
  status: Alert['status'],
): Promise<number> {
  const rows = await ctx.db
    .selectFrom('outbox')
    .select('id')
    .where((eb) => eb.and({ channel, topic: kind }))
    .where('sentAt', '>', plus(ctx.now(), -floodWindow(ctx.settings.sweepInterval)))
    .where(alertStatus, '=', status)
    .limit(SINGLY)
    .execute();
  return rows.length;
}
