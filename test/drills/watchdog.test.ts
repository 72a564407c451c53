import { describe, expect } from 'vitest';
import { thin } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { sweepAll } from '../../src/features.ts';
import { beginBackfill } from '../../src/orders/intake/poll-store.ts';
import { transact } from '../../src/platform/db/transaction.ts';
import { MINUTE } from '../../src/platform/time.ts';
import { saoPaulo } from '../support/clock.ts';
import { test, times } from '../support/fixtures.ts';
import { READINGS } from '../support/office.ts';
import { replay } from '../support/replay.ts';

const at = (time) => `2026-09-16T${time}`;
const FLOOR = { PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '2026-09-01' };

/** A Wednesday whose last webhook, about order 1, comes at 09:00. */
async function quietFromNine(start, options) {
  const day = await replay(start, at('08:59'), { ...options, env: { ...FLOOR, ...options?.env } });
  await day.advanceTo(at('09:00'));
  await day.pied.save('1');
  return day;
}

async function everyMinute(day, count, act) {
  for (let minute = 0; minute < count; minute++) {
    await day.advanceTo(day.now().getTime() + MINUTE);
    await act(minute);
  }
}

describe('the watchdog', () => {
  test('takes no webhook that is unreadable for a missing one', async ({ start }) => {
    const day = await quietFromNine(start);
    await everyMinute(day, 10, async () => {
      await day.pied.webhook.send('order.updated', { ...thin(day.pied.put('1')), finalValue: 'a lot' });
      await day.signOfLife();
    });
    expect(new Set(day.told().map(({ kind }) => kind))).toEqual(new Set(['event-unreadable']));
  });

  test('gives a webhook its two minutes when the wait for a look is set to its default', async ({
    start,
  }) => {
    const day = await quietFromNine(start, { env: { PIED_WATCHDOG_PROBE_AFTER: '3m' } });
    day.pied.put('1', { lastUpdate: saoPaulo(at('09:01:30')).toISOString() });
    await day.advanceTo(at('09:10'));
    expect(day.told()).toEqual([]);
  });

  test('does not take the orders of an outage that a budget has ended for a second outage', async ({
    start,
  }) => {
    const day = await quietFromNine(start);
    await everyMinute(day, 10, () => day.pied.put('1'));
    await everyMinute(day, 20, day.signOfLife);
    expect(day.told().map(({ status }) => status)).toEqual(['open', 'closed']);
  });

  test('finds its evidence in one order that changes again before each poll', async ({ start }) => {
    const day = await quietFromNine(start);
    await everyMinute(day, 7, () => day.pied.put('1'));
    expect(day.told()).toMatchObject([{ text: expect.stringContaining('order 1 changed at') }]);
  });

  test('takes no webhook that is a minute and a half late, and no clock that far ahead, for an outage', async ({
    start,
  }) => {
    const day = await quietFromNine(start);
    day.pied.put('1', { lastUpdate: saoPaulo(at('09:01:30')).toISOString() });
    await day.advanceTo(at('09:10'));
    const late = thin(day.pied.put('2'));
    await day.advanceTo(at('09:11:30'));
    await day.pied.webhook.send('order.created', late);
    await day.advanceTo(at('09:30'));
    expect(day.told()).toEqual([]);
  });

  test('says between which polls an order changed where PIED gives no time, and minds no field that webhooks lack', async ({
    start,
  }) => {
    const day = await quietFromNine(start, { readings: { times: 'no-last-update' } });
    await everyMinute(day, 10, (minute) => day.pied.put('1', { apiSent: minute % 2 === 0 }));
    expect(day.told()).toEqual([]);

    day.pied.put('1', PAID);
    await day.advanceTo(at('09:15'));
    expect(day.told()).toMatchObject([
      {
        text: expect.stringMatching(
          /order 1 changed between 2026-09-16 09:(09|10).* and 2026-09-16 09:1[01]/,
        ),
      },
    ]);
  });

  test('takes no listing that lags behind its webhook for an outage', async ({ start }) => {
    const day = await quietFromNine(start, { readings: { times: 'no-last-update' } });
    await day.advanceTo(at('09:10'));
    await day.pied.webhook.send('order.updated', {
      ...thin(day.pied.orders.get('1')),
      stockStatus: 'Separado',
    });
    await day.advanceTo(at('09:11:30'));
    day.pied.put('1', { stockStatus: 'Separado' });
    await day.advanceTo(at('09:30'));
    expect(day.told()).toEqual([]);
  });
});

describe('an order changes with no webhook, about when the last quote comes', () => {
  async function lastQuoteAtTenPast(start, changedAt) {
    const day = await quietFromNine(start);
    await everyMinute(day, 10, day.signOfLife);
    await day.advanceTo(at('09:10:30'));
    day.pied.put('1', { lastUpdate: saoPaulo(at(changedAt)).toISOString() });
    return day;
  }

  // PIED's clock may be behind ours, and the quote may have overtaken the webhook that was lost.
  test.for(['09:09:55', '09:10:05'])(
    'at %s: with none after it, the alert is of a full outage, and gives the likely cause',
    async (changedAt, { start }) => {
      const day = await lastQuoteAtTenPast(start, changedAt);
      await day.advanceTo(at('09:18'));
      expect(day.told()).toMatchObject([
        { text: expect.stringMatching(/last webhook came at 2026-09-16 09:10:00.*a timeout or a 404/) },
      ]);
      expect(day.told()[0].text).not.toContain('Other webhooks');
    },
  );

  test('with quotes still coming once its webhook is overdue, the alert says so', async ({ start }) => {
    const day = await lastQuoteAtTenPast(start, '09:10:05');
    await everyMinute(day, 8, day.signOfLife);
    expect(day.told()).toMatchObject([
      { text: expect.stringMatching(/Other webhooks still come.*a timeout or a 404/) },
    ]);
  });
});

describe('outside business hours', () => {
  async function quietFrom(start, time, readings) {
    const day = await replay(start, time, { readings, env: { ...FLOOR, BUSINESS_HOLIDAYS: 'BR' } });
    await day.pied.save('1');
    return day;
  }
  const later = (day, minutes) => day.advanceTo(day.now().getTime() + minutes * MINUTE);

  test.for([
    ['at night', '2026-09-16T20:30', READINGS[0]],
    ['across midnight', '2026-09-16T23:05', READINGS[1]],
    ['on a Saturday', '2026-09-19T10:00', READINGS[2]],
    ['on a holiday', '2026-09-07T10:00', READINGS[3]],
  ])(
    'silence %s raises nothing, but an order paid in it is delivered and alerts within ten minutes',
    async ([, time, readings], { start }) => {
      const day = await quietFrom(start, time, readings);
      await later(day, 54);
      expect(day.told()).toEqual([]);

      day.pied.put('1', PAID);
      await later(day, 10);
      expect(day.erp.ledger).toMatchObject([{ code: '1' }]);
      expect(day.told()).toMatchObject([{ kind: 'webhook-silence', status: 'open' }]);
    },
  );

  test('quotes that keep coming hide no paid order', async ({ start }) => {
    const day = await quietFrom(start, at('20:00'));
    await everyMinute(day, 6, day.signOfLife);
    day.pied.put('1', PAID);
    await everyMinute(day, 9, day.signOfLife);
    expect(day.erp.ledger).toMatchObject([{ code: '1' }]);
  });
});

describe('where PIED lists its times to the minute, and its webhooks give them in full', () => {
  const readings = { times: 'no-zone' };

  test('an order paid with no webhook, in the minute of its last one, is delivered', async ({ start }) => {
    const day = await quietFromNine(start, { readings });
    await day.advanceTo(at('09:00:20'));
    await day.pied.save('1');
    await day.advanceTo(at('09:00:40'));
    day.pied.put('1', PAID);
    await day.advanceTo(at('09:04:40'));
    expect(day.erp.ledger).toMatchObject([{ code: '1' }]);
  });

  test('a change is dated by its minute, so its webhook is overdue sooner', async ({ start }) => {
    const day = await quietFromNine(start, { readings, env: { PIED_POLL_INTERVAL_SILENT: '3m' } });
    await day.advanceTo(at('09:03:20'));
    day.pied.put('1', PAID);
    await day.advanceTo(at('09:06:30'));
    expect(day.told().map(({ kind }) => kind)).toEqual(['webhook-silence']);
  });

  test("a time that is an hour early, as another zone's would be, raises no alert", async ({ start }) => {
    const env = { PIED_POLL_INTERVAL_SILENT: '2h', PIED_WATCHDOG_LIMITE_MIN_COMERCIAL: '300' };
    const day = await quietFromNine(start, { readings, env });
    await day.advanceTo(at('11:02:50'));
    const order = day.pied.put('1', { ...PAID, lastUpdate: saoPaulo(at('10:02:50')).toISOString() });
    await day.advanceTo(at('11:04'));
    expect(day.erp.ledger).toHaveLength(1);
    await day.pied.webhook.send('order.updated', thin(order));
    await day.advanceTo(at('11:06'));
    expect(day.told()).toEqual([]);
  });

  test('one fetch is enough, but one that still shows the order unpaid is not believed', async ({
    start,
  }) => {
    const day = await quietFromNine(start, { readings });
    await day.pied.save('2');
    await day.advanceTo(at('09:00:20'));
    await day.pied.pay('1');
    await day.pied.webhook.send('order.updated', thin({ ...day.pied.put('2'), ...PAID }));
    await day.advanceTo(at('09:00:25'));
    expect([(await day.order('1')).state, (await day.order('2')).state]).toEqual(['delivered', 'queued']);

    // Nor once that minute is over, and the listing's time could be taken for the later one.
    await day.advanceTo(at('09:01:05'));
    await sweepAll(day.ctx);
    await day.advanceTo(at('09:01:06'));
    expect(day.pied.calls.filter(({ code }) => code === '2')).toHaveLength(2);
    expect((await day.order('2')).state).toBe('queued');
  });
});

describe('a look', () => {
  test('follows a last webhook just before closing time', async ({ start }) => {
    const day = await replay(start, at('17:57'), { env: FLOOR });
    await day.advanceTo(at('17:57:30'));
    await day.pied.save('1');
    await day.advanceTo(at('17:58'));
    day.pied.put('1', PAID);
    await day.advanceTo(at('18:03'));
    expect(day.erp.ledger).toMatchObject([{ code: '1' }]);
  });

  test('comes as often while a backfill runs, which goes on once webhooks are back', async ({ start }) => {
    const changedAt = (time) => ({ lastUpdate: saoPaulo(time).toISOString() });
    const day = await quietFromNine(start, {
      before({ pied }) {
        times(199, (index) => pied.put(`new-${index}`, changedAt(at('08:00'))));
        // Orders with nothing else in them keep the backfill's hundred pages light.
        for (const code of times(5000, (index) => `old-${index}`))
          pied.orders.set(code, { code, orderCreated: '', ...changedAt('2025-06-02T10:00') });
      },
    });
    await transact(day.ctx, (tx) => beginBackfill(tx, new Date('2025-01-01')));
    const callsFor = (date) =>
      day.pied.calls.filter(({ lastUpdateAfter }) => lastUpdateAfter.startsWith(date));
    await day.advanceTo(at('10:15'));

    const looks = callsFor('2026-09-16').filter(({ page }) => page === 4);
    const gaps = looks.slice(1).map((look, index) => look.at - looks[index].at);
    expect(Math.max(...gaps)).toBeLessThan(3.5 * MINUTE);
    expect(looks.length).toBeGreaterThanOrEqual(23);

    const pagesRead = callsFor('2024').length;
    await everyMinute(day, 20, () => day.pied.save('1'));
    expect(callsFor('2024').length - pagesRead).toBeGreaterThanOrEqual(10);
  });

  test('follows each unreadable webhook, and a stream of them spends no more than an outage does', async ({
    start,
  }) => {
    const day = await quietFromNine(start, {
      before: ({ pied }) => times(199, (index) => pied.put(`other-${index}`)),
    });
    day.pied.put('1', PAID);
    await everyMinute(day, 2, () => day.webhook('garbled'));
    expect(day.erp.ledger).toMatchObject([{ code: '1' }]);
    await everyMinute(day, 9, () => day.webhook('garbled'));
    const polls = await day.sql('select from polls where started_at > $1', saoPaulo(at('09:00')));
    expect(polls).toHaveLength(4);
  });

  test('that keeps failing is tried again within three minutes', async ({ start }) => {
    const day = await quietFromNine(start);
    await day.pied.stop();
    await day.advanceTo(at('10:00'));
    const [{ failures }] = await day.sql('select failures from polls where finished_at is null');
    expect(failures).toBeGreaterThanOrEqual(57 / 3);
  });

  test('of exactly one full page, which takes two calls, keeps an even pace', async ({ start }) => {
    const day = await quietFromNine(start, {
      readings: { times: 'no-last-update' },
      before: ({ pied }) => times(49, (index) => pied.put(`other-${index}`)),
    });
    await day.advanceTo(at('10:15'));
    const polls = await day.sql(
      "select started_at - lag(started_at) over (order by id) > '4 min' as is_late from polls where id > 1",
    );
    expect(polls.filter((poll) => poll.is_late)).toEqual([]);
  });

  const yesterday = saoPaulo('2026-09-15T15:00').toISOString();
  const before = ({ pied }) =>
    times(120, (index) => pied.put(`old-${index}`, { orderCreated: yesterday, lastUpdate: yesterday }));
  const datesAsked = ({ pied }, from) =>
    pied.calls.filter((call) => call.at >= saoPaulo(at(from))).map((call) => call.lastUpdateAfter);

  test("reads only today's orders where the date filter shows that it takes in its own day", async ({
    start,
  }) => {
    const day = await quietFromNine(start, {
      before: (fleet) =>
        before(fleet) && fleet.pied.put('early', { lastUpdate: saoPaulo(at('08:00')).toISOString() }),
    });
    await day.advanceTo(at('09:05:30'));
    expect(datesAsked(day, '09:01')).toEqual(times(3, () => '2026-09-16'));
  });

  test('goes back to the day before where it does not, misses nothing, and does not try again that hour', async ({
    start,
  }) => {
    const day = await quietFromNine(start, { before, readings: { dateFilter: 'exclusive' } });
    await day.advanceTo(at('09:01'));
    day.pied.put('1', PAID);
    await day.advanceTo(at('09:05:30'));
    expect(datesAsked(day, '09:01')).toEqual(['2026-09-16', ...times(3, () => '2026-09-15')]);
    expect(day.erp.ledger).toMatchObject([{ code: '1' }]);
  });

  test.for([true, false])(
    'comes every ten minutes after a 429, with Retry-After or not (%s)',
    async (sendsRetryAfter, { start }) => {
      const day = await quietFromNine(start, {
        before: ({ pied }) => Object.assign(pied.meter, { requestsAnHour: 20, sendsRetryAfter }),
      });
      await day.advanceTo(at('10:50'));
      const polls = await day.sql(
        'select started_at from polls where started_at > $1 and finished_at is not null',
        saoPaulo(at('10:10')),
      );
      expect([day.pied.meter.refusals > 0, polls.length]).toEqual([true, 4]);
    },
  );
});
