import { sql } from 'kysely';
import type { Context } from '../platform/context.ts';
import { languageOf } from '../platform/language.ts';
import { Stuck } from '../platform/stuck.ts';
import { isDue, plus } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';
import { alertOf, mergeAlerts } from './alerts.ts';
import type { CaseNews } from './announce.ts';
import { type Alert, alertChannels } from './channels.ts';
import { type Digest, wordDigest } from './digest.ts';
import { paceAlerts, SINGLY } from './flood.ts';
import { kindNamed } from './kind.ts';
import type { Posted } from './outbox.ts';
import { type Refusal, sendingOn, sendMessages } from './outbox.ts';
import { getCase } from './queries.ts';
import { subjectInWords } from './words.ts';

/** Earlier releases stored each alert in words, and those are sent as they are. */
type AlertMessage = Posted & { payload: CaseNews | Digest | Alert };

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
      const send = async (): Promise<Refusal | undefined> =>
        channel.send(ctx.http, await wordGroup(ctx, group));
      const went = await sendMessages(ctx, group, channel.pace, send).catch(
        (error: unknown) => void failures.set(kind, error),
      );
      anyWent ||= went === true;
    }
  }
  if (failures.size > 0) throw [...failures.values()][0];
}

async function wordGroup(ctx: Runtime, group: readonly AlertMessage[]): Promise<Alert> {
  const language = languageOf(ctx.settings);
  const named = ({ topic, payload: { subject } }: AlertMessage): Pick<Alert, 'subjectName'> =>
    subject
      ? { subjectName: subjectInWords(language, { kind: kindNamed(ctx.features, topic), subject }) }
      : {};
  const [first, ...others] = group as [AlertMessage, ...AlertMessage[]];
  const alert = { ...(await wordAlert(ctx, first.payload)), ...named(first) };
  return mergeAlerts(ctx.settings, alert, others.map(named));
}

async function wordAlert(ctx: Runtime, stored: AlertMessage['payload']): Promise<Alert> {
  if ('lines' in stored) return stored;
  if ('groups' in stored) return wordDigest(ctx, stored);
  const found = await getCase(ctx, stored.caseId);
  const by = stored.byHand ? { operator: found.closedBy ?? '', reason: found.closeReason ?? '' } : undefined;
  return alertOf(ctx.settings, found, stored.status, by);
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
