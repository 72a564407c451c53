import { describe, expect } from 'vitest';
import { newCode, test } from '../support/fixtures.ts';
import { replay } from '../support/replay.ts';

const UNAVAILABLE = { answer: { status: 503 } };
const on18th = (time) => `2026-09-18T${time}`;
const titlesOf = (fleet, kind) =>
  fleet
    .alertsOf(kind)
    .map(({ status, text }) => (status === 'open' ? 'open' : /Closed|Resolved/.exec(text)[0]));

async function closeByHand(fleet, kind) {
  const found = await fleet.caseOpens(kind);
  expect((await fleet.post(`/v1/cases/${found.id}/close`)).status).toBe(200);
  return found;
}

/** The webhook is off from 08:00, and its case opens at 08:45. */
async function silentMorning(start) {
  const day = await replay(start, on18th('07:59:00'), {
    env: { PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '2026-09-18' },
    callMs: 0,
  });
  await day.signOfLife();
  day.pied.webhook.url = undefined;
  await day.advanceTo(on18th('08:46:00'));
  return day;
}

describe('a silence case that is closed while the webhook is off', () => {
  test('comes back, and its closed case and the chart give the times and the orders recovered', async ({
    start,
  }) => {
    const day = await silentMorning(start);
    await closeByHand(day, 'webhook-silence');
    const code = newCode();
    await day.pied.pay(code);
    await day.advanceTo(on18th('08:50:00'));
    expect(await day.openCases('webhook')).toEqual([]);
    expect((await day.request('GET', '/console')).text).toMatch(
      /No webhook for 50 min of business hours. The limit is 45 min.[^]*Outage since 2026-09-18 07:59:00/,
    );

    await day.advanceTo(on18th('09:11:00'));
    expect(await day.openCases('webhook')).toMatchObject([
      { happened: expect.stringContaining('admin closed this case at 2026-09-18 08:46:00') },
    ]);
    await day.signOfLife();
    await day.advanceTo(on18th('09:20:00'));
    expect(titlesOf(day, 'webhook-silence')).toEqual(['open', 'Closed', 'open', 'Resolved']);
    const period = 'from 2026-09-18 07:59:00 to 2026-09-18 09:11:00';
    for (const page of ['/console', '/console/cases?status=closed']) {
      const words = (await day.request('GET', page)).text.replace(/<.*?>/g, '');
      expect(words).toContain(period);
      expect(words).toContain(`Paid orders recovered by poll: ${code}.`);
    }
  });

  test('still gets its notice of recovery if webhooks return before it has come back', async ({ start }) => {
    const day = await silentMorning(start);
    await closeByHand(day, 'webhook-silence');
    await day.advanceTo(on18th('08:46:30'));
    await day.signOfLife();
    await day.advanceTo(on18th('09:00:00'));
    expect(titlesOf(day, 'webhook-silence')).toEqual(['open', 'Closed', 'Resolved']);
    expect(day.alertsOf('webhook-silence').at(-1).text).toContain('came back at 2026-09-18 08:46:30');
  });
});

/** Each begins an outage, and gives the function that ends it. */
const OUTAGES = {
  async 'poll-failing'({ pied, post }) {
    pied.pages.always(UNAVAILABLE);
    await post('/v1/poll');
    return () => pied.pages.always();
  },
  async 'erp-unreachable'({ pied, erp, clock }) {
    erp.inserts.always(UNAVAILABLE);
    let stopPaying;
    function keepPaying() {
      stopPaying = clock.at(clock.time() + 400, keepPaying);
      return pied.pay(newCode());
    }
    await keepPaying();
    return () => {
      stopPaying();
      erp.inserts.always();
      return pied.pay(newCode());
    };
  },
  async 'fleet-stalled'({ ctx, pay }) {
    await ctx.queues.authorize.pause();
    await pay('approved');
    return () => ctx.queues.authorize.resume();
  },
  async 'inbox-stuck'({ ctx, webhook }) {
    await ctx.queues.normalize.pause();
    await webhook({ event: 'budget.created' });
    return () => ctx.queues.normalize.resume();
  },
};

test.for(Object.keys(OUTAGES))(
  '%s comes back after it is closed by hand, and recovery is told once though it is closed again',
  async (kind, { start, startLive }) => {
    // The self-watch, which opens that one, goes by the real clock.
    const fleet = await (kind === 'fleet-stalled' ? startLive : start)({
      env: {
        ORDER_STUCK_AFTER: '4s',
        PIED_POLL_INTERVAL_SILENT: '200ms',
        ...(kind === 'fleet-stalled' && { FLEET_STALLED_AFTER: '12s' }),
      },
    });
    const mend = await OUTAGES[kind](fleet);
    const first = await closeByHand(fleet, kind);
    expect((await closeByHand(fleet, kind)).id).toBeGreaterThan(first.id);
    await mend();

    await fleet.until(() => expect(titlesOf(fleet, kind).at(-1)).toBe('Resolved'));
    await fleet.drain();
    expect(titlesOf(fleet, kind).slice(0, 4)).toEqual(['open', 'Closed', 'open', 'Closed']);
    expect(titlesOf(fleet, kind).filter((title) => title === 'Resolved')).toHaveLength(1);
  },
);
