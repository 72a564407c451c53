import { sql } from 'kysely';
import type { Context } from '../platform/context.ts';
import { languageOf } from '../platform/language.ts';
import { inEnglish } from '../platform/message.ts';
import { Stuck } from '../platform/stuck.ts';
import { isDue, plus } from '../platform/time.ts';
import type { Alert, AlertChannel } from '../ports/alerts.ts';
import type { Refusal } from '../ports/call.ts';
import type { Runtime } from '../ports/runtime.ts';
import { alertOf, asReminder, mergeAlerts } from './alerts.ts';
import type { CaseNews } from './announce.ts';
import { type Digest, wordDigest } from './digest.ts';
import { paceAlerts, SINGLY } from './flood.ts';
import { kindNamed } from './kind.ts';
import type { Posted } from './outbox.ts';
import { sendingOn, sendMessages } from './outbox.ts';
import { getCase } from './queries.ts';
import { subjectInWords } from './words.ts';

/** Earlier releases stored each alert in words, and those are sent as they are. */
type AlertMessage = Posted & { payload: CaseNews | Digest | Alert };

/** Fits the name of every alert channel, of this release or an earlier one. */
export const ALERT_CHANNELS = /alert/;

export const sendingAlerts = sendingOn('send-alerts', ALERT_CHANNELS, sendAlerts);

/** Sends what is due on one channel, one message at a time. The kinds take turns, and one that fails holds up no other. */
export async function sendAlerts(ctx: Runtime, name: string): Promise<void> {
  const channel = ctx.systems.alertChannels.find((each) => each.name === name);
  if (!channel) throw new Stuck(`Alerts wait for ${name}, which this process has no setting for`);

  const failures = new Map<string, unknown>();
  for (let anyWent = true; anyWent && !ctx.stopping.signal.aborted; ) {
    anyWent = false;
    for (const kind of (await kindsDue(ctx, name)).filter((due) => !failures.has(due))) {
      const group = await (channel.isPager ? nextForPager : nextGroup)(ctx, name, kind);
      if (!group) continue;
      const send = async (): Promise<Refusal | undefined> =>
        sendAlert(ctx, channel, await wordGroup(ctx, group));
      const went = await sendMessages(ctx, group, channel.pace, send).catch(
        (error: unknown) => void failures.set(kind, error),
      );
      anyWent ||= went === true;
    }
  }
  if (failures.size > 0) throw [...failures.values()][0];
}

/** Gives a refusal only if the alert is to be sent again. */
export async function sendAlert(
  { http, log }: Runtime,
  channel: AlertChannel,
  alert: Alert,
): Promise<Refusal | undefined> {
  const refusal = await channel.send(http, alert);
  if (!refusal?.isPartial) return refusal;
  log.error(
    { channel: channel.name, reason: inEnglish(refusal.reason) },
    'an alert did not reach every recipient',
  );
  return undefined;
}

async function wordGroup(ctx: Runtime, group: readonly AlertMessage[]): Promise<Alert> {
  const language = languageOf(ctx.settings);
  const named = ({ topic, payload: { subject } }: AlertMessage): Pick<Alert, 'subjectName'> =>
    subject
      ? { subjectName: subjectInWords(language, { kind: kindNamed(ctx.features, topic), subject }) }
      : {};
  const isReminder = ({ payload }: AlertMessage): number => Number('isReminder' in payload);
  // A new case must not pass for a reminder.
  const newsFirst = group.toSorted((a, b) => isReminder(a) - isReminder(b));
  const [first, ...others] = newsFirst as [AlertMessage, ...AlertMessage[]];
  const alert = { ...(await wordAlert(ctx, first.payload)), ...named(first) };
  return mergeAlerts(ctx.settings, alert, others.map(named));
}

async function wordAlert(ctx: Runtime, stored: AlertMessage['payload']): Promise<Alert> {
  if ('lines' in stored) return stored;
  if ('groups' in stored) return wordDigest(ctx, stored);
  const found = await getCase(ctx, stored.caseId);
  const by = stored.byHand ? { operator: found.closedBy ?? '', reason: found.closeReason ?? '' } : undefined;
  const incident = ctx.features.monitors.find(({ kind }) => kind === found.kind)?.incidentOf?.(found.details);
  const alert = { ...alertOf(ctx.settings, found, stored.status, by), incident };
  return stored.isReminder ? asReminder(ctx.settings, alert, found.openedAt) : alert;
}

/** Strictly in order, since two subjects may be one incident, and a late closing would end the newer one's page. */
async function nextForPager(
  ctx: Context,
  channel: string,
  kind: string,
): Promise<AlertMessage[] | undefined> {
  const [oldest] = await unsent(ctx, channel, kind, 1);
  return oldest && isDue(oldest.dueAt, ctx.now()) ? [oldest] : undefined;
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

function unsent({ db }: Context, channel: string, kind: string, limit: number): Promise<AlertMessage[]> {
  return db
    .selectFrom('outbox')
    .selectAll()
    .where((eb) => eb.and({ channel, topic: kind }))
    .where('sentAt', 'is', null)
    .orderBy('id')
    .limit(limit)
    .$castTo<AlertMessage>()
    .execute();
}

/** One subject's alerts go in order, so that the last word on a case is always the true one. */
async function nextOfEachSubject(ctx: Context, channel: string, kind: string): Promise<AlertMessage[]> {
  const waiting = await unsent(ctx, channel, kind, 25_000);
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
