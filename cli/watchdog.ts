import { rulerReached } from '../src/orders/watchdog/rulers.ts';
import { instant } from '../src/platform/config/formats.ts';
import { loadTimeSettings } from '../src/platform/config/settings.ts';
import { parseInput } from '../src/platform/http/problem.ts';
import { languageOf } from '../src/platform/language.ts';
import { type Output, print } from './output.ts';

export function watchdog(options: Output & { lastWebhook: string }): void {
  const settings = loadTimeSettings(process.env);
  const { zone } = settings.calendar;
  const reached = rulerReached(settings, parseInput(instant(zone), options.lastWebhook, '--last-webhook'));
  const at = languageOf({ ...settings, locale: 'en' }).time(reached.alertAt);
  print(options, reached, `Silence would reach the ${reached.ruler} ruler at ${at} (${zone}).`);
}
