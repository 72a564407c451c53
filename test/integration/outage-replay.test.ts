import { describe, expect } from 'vitest';
import { PAID } from '../../sandbox/pied/pied.ts';
import { beginBackfill } from '../../src/orders/intake/poll-store.ts';
import { transact } from '../../src/platform/db/transaction.ts';
import { MINUTE } from '../../src/platform/time.ts';
import { test } from '../support/fixtures.ts';
import { replay, saoPaulo } from '../support/replay.ts';
import { changedAt, FLOOR, OUTAGE, on18th, PAYMENTS, putOrders } from '../support/september.ts';

const LEGACY = ['260081247', '260081395', '260081535', '260082852'];

const minuteOf = ({ at }) => new Date(at - (at % MINUTE));

/** 18 September 2026, with nothing changing but its four orders. */
async function replayTheDay(start, { env, backlog = 0, inSilence = () => {} }) {
  const day = await replay(start, on18th('07:50:00'), {
    env,
    callMs: 0,
    before({ pied }) {
      for (const code of LEGACY) pied.put(code, { ...PAID, ...changedAt('2026-09-17T15:00') });
      putOrders(pied, backlog, 250_000_000, { ...PAID, ...changedAt('2025-06-02T10:00') });
    },
  });
  if (backlog > 0) await transact(day.ctx, (tx) => beginBackfill(tx, new Date('2025-01-01')));

  await day.advanceTo(OUTAGE.from);
  await day.signOfLife();
  day.pied.webhook.url = undefined;
  await day.advanceTo(on18th('08:05:00'));
  inSilence(day);
  for (const [code, time] of Object.entries(PAYMENTS)) {
    await day.advanceTo(on18th(time));
    await day.pied.pay(code);
  }
  await day.advanceTo(OUTAGE.to);
  await day.signOfLife();
  await day.advanceTo(on18th('10:55:00'));
  return day;
}

describe.concurrent('18 September', () => {
  test('raises one alert at 08:45, each order arrives once within four minutes, and 21,000 old ones stay quiet', async ({
    start,
  }) => {
    const day = await replayTheDay(start, { env: FLOOR, backlog: 21_000 });

    const [opened, closed, ...others] = day.told();
    expect([opened, closed, others]).toMatchObject([
      { kind: 'webhook-silence', status: 'open', at: saoPaulo(on18th('08:45')) },
      { kind: 'webhook-silence', status: 'closed', at: saoPaulo(on18th('10:44')) },
      [],
    ]);
    for (const words of [
      '07:59:26',
      'timeout',
      '404',
      'same URL',
      'will not resend',
      'by poll',
      'as entered',
    ])
      expect(opened.text).toContain(words);
    expect(closed.text).toContain(Object.keys(PAYMENTS).join(', '));

    expect(day.erp.ledger.map(({ code }) => code)).toEqual(Object.keys(PAYMENTS));
    for (const { code, at } of day.erp.ledger)
      expect(at - saoPaulo(on18th(PAYMENTS[code]))).toBeLessThanOrEqual(4 * MINUTE);
    expect((await day.get('/v1/status')).orders.captured).toBe(21_004);
    expect((await day.get('/v1/cases')).total).toBe(1);
  });

  test('alerts two minutes after another order changes, and with no floor the four raise cases and nothing is sent', async ({
    start,
  }) => {
    const day = await replayTheDay(start, {
      env: { PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '' },
      inSilence: ({ pied }) => pied.put('260082899'),
    });

    const opened = day.told().filter(({ kind, status }) => kind === 'webhook-silence' && status === 'open');
    expect(opened.map(minuteOf)).toEqual([saoPaulo(on18th('08:07'))]);
    expect(opened[0].text).toContain('order 260082899 changed at 2026-09-18 08:05:00');
    expect(day.erp.calls).toEqual([]);
    expect((await day.openCases()).map(({ kind, subject }) => [kind, subject]).toReversed()).toEqual(
      Object.keys(PAYMENTS).map((code) => ['order-stranded', code]),
    );
  });

  test("keeps to the first release's pace where its settings are set", async ({ start }) => {
    const env = { ...FLOOR, PIED_WATCHDOG_PROBE_AFTER: '15m', PIED_POLL_INTERVAL_SILENT: '10m' };
    const day = await replayTheDay(start, { env });
    const polls = await day.sql('select started_at as at from polls order by id limit 4');
    expect(polls.map(minuteOf)).toEqual(['07:50', '08:15', '08:25', '08:35'].map(on18th).map(saoPaulo));
  });
});
