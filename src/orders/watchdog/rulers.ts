import { type Ruler, whenCounted } from '../../platform/calendar.ts';
import type { Settings } from '../../platform/config/settings.ts';
import { earliest, plus } from '../../platform/time.ts';

type Limits = Pick<Settings, 'calendar' | 'watchdog'>;

/** When silence since the last webhook reaches a ruler, and which it reaches first. */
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
