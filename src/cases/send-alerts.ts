import type { Context } from '../platform/context.ts';
import { languageOf } from '../platform/language.ts';
import { inEnglish } from '../platform/message.ts';
import { Stuck } from '../platform/stuck.ts';
import { isDue, plus } from '../platform/time.ts';
import type { Alert, AlertChannel } from '../ports/alerts.ts';
import type { Refusal } from '../ports/call.ts';
import type { Runtime } from '../ports/runtime.ts';
import { alertOf, asReminder, mergeAlerts } from './alerts.ts';
import { isPausedForLong } from './channel-pauses.ts';
import { wordDigest } from './digest.ts';
import { paceAlerts, SINGLY } from './flood.ts';
import { kindNamed } from './kind.ts';
import { sendingOn, sendMessages } from './outbox.ts';
import { getCase } from './queries.ts';
import {
  ALERT_CHANNELS,
  type AlertMessage,
  countSentSince,
  headOf,
  kindsWaiting,
  lastJoinedAt,
} from './waiting-alerts.ts';
import { subjectInWords } from './words.ts';

// Enough to tell a flood from a few, even if some wait behind an earlier alert of their subject.
const GLANCE = 4 * SINGLY;

const MOST_MERGED = 25_000;

const STATUSES = ['open', 'closed'] as const;

export const sendingAlerts = sendingOn('send-alerts', ALERT_CHANNELS, sendAlerts);

/** Sends what is due on one channel, one message at a time. The kinds take turns, and one that fails holds up no other. */
export async function sendAlerts(ctx: Runtime, name: string): Promise<void> {
  const channel = ctx.systems.alertChannels.find((each) => each.name === name);
  if (!channel) throw new Stuck(`Alerts wait for ${name}, which this process has no setting for`);

  const failures = new Map<string, unknown>();
  for (let anyWent = true; anyWent && !ctx.stopping.signal.aborted; ) {
    anyWent = false;
    for (const kind of (await kindsWaiting(ctx.db, name)).filter((each) => !failures.has(each))) {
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
  { db, now }: Context,
  channel: string,
  kind: string,
): Promise<AlertMessage[] | undefined> {
  const heads: AlertMessage[] = [];
  for (const status of STATUSES) heads.push(...(await headOf(db, { channel, kind, status }, 1)));
  const [oldest] = heads.sort((a, b) => a.id - b.id);
  return oldest && isDue(oldest.dueAt, now()) ? [oldest] : undefined;
}

/** The alerts of one kind that go next, as one message. A whole line is read only when it is about to go. */
async function nextGroup(ctx: Context, channel: string, kind: string): Promise<AlertMessage[] | undefined> {
  const { db, now } = ctx;
  const { floodWindow, floodPause } = ctx.settings.timings.messages;
  for (const status of STATUSES) {
    const line = { channel, kind, status };
    const head = await headOf(db, line, GLANCE);
    const [oldest] = head;
    if (!oldest || !isDue(oldest.dueAt, now())) continue;
    const flood = {
      waiting: head.length,
      newestAt: (await lastJoinedAt(db, line)) ?? oldest.createdAt,
      recentlySent: await countSentSince(db, line, plus(now(), -floodWindow), SINGLY),
    };
    const pace = paceAlerts(flood, floodPause, now());
    if (pace === 'singly') return [oldest];
    if (pace === 'hold' || (await isPausedForLong(db, channel))) continue;
    const merged = (await headOf(db, line, MOST_MERGED)).filter(({ dueAt }) => isDue(dueAt, now()));
    // Another worker may have taken them meanwhile.
    if (merged.length > 0) return merged;
  }
  return undefined;
}
