import { expect } from 'vitest';
import { RESET_BEFORE } from '../../sandbox/faults.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { eventually } from '../support/eventually.ts';
import { newCode, sharedLiveFleet, test } from '../support/fixtures.ts';

const fleet = await sharedLiveFleet({
  env: { INQUIRY_GRACE: '300ms', PAYMENT_DEADLINE: '10m', PIED_POLL_INTERVAL_SILENT: '100ms' },
});
const { pied, erp, cielo, alerts, ctx } = fleet;
const UNAVAILABLE = { answer: { status: 503 } };

const failedIn = async (queue) => (await ctx.queues[queue].getFailed()).map(({ name }) => name).sort();
const listBecomes = (queue, names) => eventually(async () => expect(await failedIn(queue)).toEqual(names));

test('an order that fails ten times is listed once, and not at all once delivered; a refused one stays until dismissed', async () => {
  const [refused, flaky] = [newCode(), newCode()];
  erp.inserts.plan(refused, { answer: { status: 422, body: 'no such product' } });
  await pied.pay(refused);
  await fleet.orderReaches(refused, 'rejected');
  erp.lookups.always((code) => (code === flaky ? UNAVAILABLE : undefined));
  await pied.pay(flaky);
  await eventually(() => erp.calls.filter(({ code }) => code === flaky).length >= 10);
  await listBecomes('dispatch', [`order ${refused}`, `order ${flaky}`]);

  erp.lookups.always();
  await fleet.orderReaches(flaky, 'delivered');
  await listBecomes('dispatch', [`order ${refused}`]);
  await fleet.post(`/v1/orders/${refused}/dismiss`);
  await listBecomes('dispatch', []);
});

test('a failure replaces the one before it without waiting for the sweep', async ({ startLive }) => {
  const own = await startLive({ without: ['scheduler'], env: { PIED_API_TOKEN: '' } });
  const code = newCode();
  own.erp.inserts.plan(code, { answer: { status: 422 } });
  await own.webhook({ event: 'order.updated', data: own.pied.put(code, PAID) });
  await own.orderReaches(code, 'rejected');
  await eventually(async () => (await own.ctx.queues.dispatch.getFailedCount()) === 1);
  const { id } = await own.ctx.queues.dispatch.add(`order ${code}`, { code });
  await eventually(async () => expect(await own.ctx.queues.dispatch.getFailed()).toMatchObject([{ id }]));
});

test('a payment whose questions fail is listed once, until one is answered', async () => {
  cielo.saleFaults.plan(null, RESET_BEFORE);
  cielo.queryFaults.always(UNAVAILABLE);
  const payment = await fleet.pay('approved');
  await eventually(
    async () =>
      (await fleet.payment(payment)).history.filter(({ cause }) => cause === 'query-failed').length > 4,
  );
  await fleet.drain();
  await listBecomes('cielo-inquire', [`payment ${payment.id}`]);
  cielo.queryFaults.always();
  await listBecomes('cielo-inquire', []);
});

test('a poll and a fetch that fail are listed once each, until PIED answers', async () => {
  const code = newCode();
  for (const faults of [pied.pages, pied.fetches]) faults.always(UNAVAILABLE);
  await pied.pay(code);
  await fleet.post('/v1/poll');
  await fleet.caseOpens('poll-failing');
  await listBecomes('pied', [`order ${code}`, expect.stringMatching(/^poll \d+$/)]);
  for (const faults of [pied.pages, pied.fetches]) faults.always();
  await fleet.orderReaches(code, 'delivered');
  await listBecomes('pied', []);
});

test('a channel that takes no alert is listed once, until it does', async () => {
  alerts.faults.always(UNAVAILABLE);
  await fleet.webhook('unreadable');
  await eventually(
    async () => (await fleet.sql('select from outbox where sent_at is null and attempts > 1')).length > 0,
  );
  await listBecomes('notify', [fleet.ctx.settings.alertRoutes[0].name]);
  alerts.faults.always();
  await listBecomes('notify', []);
});

test('a periodic task is listed until it next works, and a job that names no row goes', async () => {
  await fleet.sql('alter table webhook_hours rename to gone');
  await listBecomes('schedule', ['sweep']);
  await fleet.sql('alter table gone rename to webhook_hours');
  await listBecomes('schedule', []);

  for (const queue of ['authorize', 'refund', 'erp-inquire', 'upsert']) {
    const job = await ctx.queues[queue].add('typed in', {
      id: 'no id',
      code: '\0',
      eventIds: 7,
      readings: 7,
    });
    await eventually(() => fleet.logs().includes(`"queue":"${queue}","job":"typed in"`));
    await eventually(async () => (await job.getState()) === 'unknown');
  }
});
