import { expect } from 'vitest';
import { sendAlerts } from '../../src/cases/send-alerts.ts';
import { reviewOrders } from '../../src/orders/overdue.ts';
import { keepPolling } from '../../src/orders/watchdog/cadence.ts';
import { watch } from '../../src/orders/watchdog/watch.ts';
import { MINUTE } from '../../src/platform/time.ts';
import { eventually } from './eventually.ts';

export const saoPaulo = (time) => new Date(`${time}-03:00`);

/**
 * A fleet with production's timings on a clock that the test moves. Everything runs for real but the
 * scheduler's timers, for which `tick` stands.
 */
export async function replay(start, from, env = {}, beforeFirstPoll = () => {}) {
  let time = saoPaulo(from);
  const production = {
    BUSINESS_DAYS: '',
    BUSINESS_HOURS: '',
    INQUIRY_GRACE: '',
    ORDER_STUCK_AFTER: '',
    SWEEP_INTERVAL: '',
  };
  const fleet = await start({
    now: () => time,
    without: ['scheduler'],
    env: { ...production, PIED_TIMEOUT: '30s', ERP_TIMEOUT: '20s', ...env },
  });
  const { ctx } = fleet;

  const hasWork = async () => {
    const [events, polls, orders] = await Promise.all([
      ctx.db.selectFrom('inbox').select('id').where('state', '=', 'pending').limit(1).execute(),
      ctx.db.selectFrom('polls').select('id').where('finishedAt', 'is', null).execute(),
      ctx.db
        .selectFrom('orders')
        .select('code')
        .where('state', 'in', ['queued', 'sending'])
        .limit(1)
        .execute(),
    ]);
    return events.length + polls.length + orders.length > 0;
  };
  // Twice, since work can move between the tables as they are read.
  const settle = () =>
    eventually(async () => expect([await hasWork(), await hasWork()]).toEqual([false, false]), 80_000);

  async function tick(onTheFive) {
    await keepPolling(ctx);
    await settle();
    const nudged = (await ctx.queues.schedule.getWaiting()).some(({ name }) => name === 'watchdog');
    if (!onTheFive && !nudged) return;
    await ctx.queues.schedule.drain(true);
    await Promise.all([watch(ctx), watch(ctx)]);
    await reviewOrders(ctx);
    await sendAlerts(ctx, 'alert-webhook');
  }

  /** Moves the clock, with a tick at each whole step on the way. */
  async function advanceTo(to, step = MINUTE) {
    const end = saoPaulo(to);
    for (let next = (Math.floor(time / step) + 1) * step; next <= end; next += step) {
      time = new Date(next);
      await tick(next % (5 * MINUTE) === 0);
    }
    time = end;
  }

  beforeFirstPoll(fleet);
  await tick(true);
  return { ...fleet, advanceTo, settle, signOfLife: () => fleet.webhook({ event: 'budget.created' }) };
}
