import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rulerReached } from '../../src/orders/watchdog/rulers.ts';
import { countedMs, nextOpening, whenCounted } from '../../src/platform/calendar.ts';
import { loadTimeSettings } from '../../src/platform/config/settings.ts';
import { DAY } from '../../src/platform/time.ts';

const at = (time) => new Date(`${time}-03:00`);

test.each([
  ['the morning of the outage', {}, '2026-09-18T07:59:26', '2026-09-18T08:45', 'business'],
  ['across a night', {}, '2026-09-17T17:40', '2026-09-18T08:25', 'business'],
  ['Friday evening', {}, '2026-09-18T18:01', '2026-09-21T08:45', 'business'],
  ['before Good Friday', { BUSINESS_HOLIDAYS: 'br' }, '2026-04-02T19:00', '2026-04-06T08:45', 'business'],
  [
    'before two holidays',
    { BUSINESS_HOLIDAYS: '2026-12-24, BR' },
    '2026-12-23T19:00',
    '2026-12-28T08:45',
    'business',
  ],
  [
    'round the clock',
    { BUSINESS_DAYS: 'mon-sun', BUSINESS_HOURS: '00:00-24:00' },
    '2026-09-19T23:50',
    '2026-09-20T00:35',
    'business',
  ],
  [
    'a week that runs through Sunday',
    { BUSINESS_DAYS: 'Sat-Mon' },
    '2026-09-22T10:00',
    '2026-09-26T08:45',
    'business',
  ],
  [
    'with a long business limit',
    { PIED_WATCHDOG_LIMITE_MIN_COMERCIAL: '999' },
    '2026-09-18T18:01',
    '2026-09-21T18:01',
    'weekday',
  ],
  [
    'in fractions of an hour',
    { PIED_WATCHDOG_LIMITE_HORAS: '0.5' },
    '2026-09-17T20:00',
    '2026-09-17T20:30',
    'weekday',
  ],
  [
    'over a change of clocks',
    { BUSINESS_TIMEZONE: 'America/New_York' },
    '2026-03-06T21:00',
    '2026-03-09T09:45',
    'business',
  ],
])('silence %s', (_, env, lastWebhook, alertAt, ruler) => {
  expect(rulerReached(loadTimeSettings(env), at(lastWebhook))).toEqual({ alertAt: at(alertAt), ruler });
});

test('counting up to a moment and counting from the start agree', () => {
  const { calendar } = loadTimeSettings({ BUSINESS_HOLIDAYS: 'BR', BUSINESS_TIMEZONE: 'America/Santiago' });
  const from = fc.date({ min: at('2026-01-01T00:00'), max: at('2028-01-01T00:00'), noInvalidDate: true });
  fc.assert(
    fc.property(
      from,
      fc.integer({ min: 1, max: 3 * DAY }),
      fc.constantFrom('business', 'weekday'),
      (start, ms, ruler) => {
        expect(countedMs(calendar, ruler, { from: start, to: whenCounted(calendar, ruler, start, ms) })).toBe(
          ms,
        );
      },
    ),
    { seed: 45, numRuns: 200 },
  );
});

test('the next opening after one is the next business day', () => {
  expect(nextOpening(loadTimeSettings({}).calendar, at('2026-09-18T08:00'))).toEqual(at('2026-09-21T08:00'));
});

test.each([
  ['BUSINESS_HOURS', '18:00-08:00'],
  ['BUSINESS_HOURS', '8-18'],
  ['BUSINESS_DAYS', 'seg-sex'],
  ['BUSINESS_HOLIDAYS', '25/12/2026'],
])('%s=%s is refused', (name, value) => {
  expect(() => loadTimeSettings({ [name]: value })).toThrow(name);
});
