import { voiceOf } from '../src/core/messages.ts';
import { parseInput } from '../src/platform/problem.ts';
import { instant } from '../src/platform/setting-formats.ts';
import { loadTimeSettings } from '../src/platform/settings.ts';
import { rulerReached } from '../src/watchdog/rulers.ts';
import { type Output, print } from './output.ts';

export function watchdog(options: Output & { lastWebhook: string }): void {
  const settings = loadTimeSettings(process.env);
  const { zone } = settings.calendar;
  const reached = rulerReached(settings, parseInput(instant(zone), options.lastWebhook, '--last-webhook'));
  const at = voiceOf({ ...settings, locale: 'en' }).time(reached.alertAt);
  print(options, reached, `Silence would reach the ${reached.ruler} ruler at ${at} (${zone}).`);
}
