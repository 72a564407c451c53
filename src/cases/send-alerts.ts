import { sql } from 'kysely';
import type { Context } from '../platform/context.ts';
import { Stuck } from '../platform/stuck.ts';
import { isDue, plus } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';
import { mergeAlerts } from './alerts.ts';
import { type Alert, alertChannels } from './channels.ts';
import { paceAlerts, SINGLY } from './flood.ts';
import { type Message, sendingOn, sendMessages } from './outbox.ts';

type AlertMessage = Message & { payload: Alert };

export const sendingAlerts = sendingOn('send-alerts', /alert/, sendAlerts);

/** Sends what is due on one channel, one message at a time. The kinds take turns, and one that fails holds up no other. */
export async function sendAlerts(ctx: Runtime, name: string): Promise<void> {
  const channel = alertChannels(ctx.settings)[name];
  if (!channel) throw new Stuck(`Alerts wait for ${name}, which this process has no setting for`);

  const failures = new Map<string, unknown>();
  for (let anyWent = true; anyWent && !ctx.stopping.signal.aborted; ) {
    anyWent = false;
    for (const kind of (await kindsDue(ctx, name)).filter((due) => !failures.has(due))) {
      const group = await nextGroup(ctx, name, kind);
      if (!group) continue;
      const [first, ...others] = group.map(({ payload }) => payload) as [Alert, ...Alert[]];
      const send = (): ReturnType<typeof channel.send> =>
        channel.send(ctx.http, mergeAlerts(ctx.settings, first, others));
      const went = await sendMessages(ctx, group, channel.pace, send).catch(
        (error: unknown) => void failures.set(kind, error),
      );
      anyWent ||= went === true;
    }
  }
  if (failures.size > 0) throw [...failures.values()][0];
}

/** The alerts of one kind that go next, as one message. */
async function nextGroup(ctx: Context, channel: string, kind: string): Promise<AlertMessage[] | undefined> {
  const next = await nextOfEachSubject(ctx, channel, kind);
  for (const status of ['open', 'closed'] as const) {
    const waiting = next.filter(({ payload }) => payload.status === status);
    const [oldest, newest] = [waiting[0], waiting.at(-1)];
    if (!oldest || !newest || !isDue(oldest.dueAt, ctx.now())) continue;
    const recentlySent = await countRecentlySent(ctx, channel, kind, status);
    const pace = paceAlerts(
      { waiting: waiting.length, newestAt: newest.createdAt, recentlySent },
      ctx.settings.timings.messages.floodPause,
      ctx.now(),
    );
    if (pace === 'singly') return [oldest];
    if (pace === 'merged') return waiting.filter(({ dueAt }) => isDue(dueAt, ctx.now()));
  }
  return undefined;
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
    .where('sentAt', '>', plus(ctx.now(), -ctx.settings.timings.messages.floodWindow))
    .where(alertStatus, '=', status)
    .limit(SINGLY)
    .execute();
  return rows.length;
}
