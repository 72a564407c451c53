import { type Ruler, whenCounted } from '../../platform/calendar.ts';
import type { Settings } from '../../platform/config/settings.ts';
import { earliest, plus } from '../../platform/time.ts';

type Limits = Pick<Settings, 'calendar' | 'watchdog'>;

/**
 * When silence since the last webhook reaches a ruler, and which it reaches first. The business ruler catches an outage
 * while orders are being made. The weekday ruler still holds if business hours are set very short, or the first very long.
 *
 * In one account's record of 6,935 gaps between webhooks in business hours, two passed 15 minutes: a real outage of
 * 2 h 44 min, and a lunch of 37 minutes. A limit that alerts on that lunch would teach people to ignore the alert.
 */
export function rulerReached(
  { calendar, watchdog }: Limits,
  lastWebhookAt: Date,
): { alertAt: Date; ruler: Ruler } {
  const business = whenCounted(calendar, 'business', lastWebhookAt, watchdog.businessLimit);
  const weekday = whenCounted(calendar, 'weekday', lastWebhookAt, watchdog.weekdayLimit);
  return business <= weekday
    ? { alertAt: business, ruler: 'business' }
    : { alertAt: weekday, ruler: 'weekday' };
}

/** When silence has lasted long enough to ask PIED whether anything is being missed. A customer may pay at any hour. */
export function probeAt(limits: Limits, lastWebhookAt: Date): Date {
  const probe = plus(lastWebhookAt, limits.watchdog.probeAfter);
  return earliest(probe, rulerReached(limits, lastWebhookAt).alertAt);
}
