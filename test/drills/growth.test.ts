import { sql } from 'kysely';
import { describe, expect } from 'vitest';
import { asFile, portalCsv } from '../../sandbox/cielo/statements.ts';
import { costing } from '../../sandbox/pied/orders.ts';
import { sendAlerts } from '../../src/cases/send-alerts.ts';
import { forgetUploads } from '../../src/payments/statements/overdue.ts';
import { HOUR } from '../../src/platform/time.ts';
import { newCode, sharedFleet, test, times } from '../support/fixtures.ts';
import { bytesRead, changeDelivered, holdAlerts, manyItems, refundOf } from '../support/growth.ts';
import { atRest } from '../support/paid-orders.ts';

describe('a pass over a channel reads few of the 2,000 alerts that wait', () => {
  /** Counts what Postgres itself reads of the outbox, with the statistics of a calm day and then with fresh ones. */
  async function rowsReadByPass(fleet, channel) {
    const counter = sql`select (seq_tup_read + idx_tup_fetch)::int as count from pg_stat_xact_user_tables where relname = 'outbox'`;
    const pass = () =>
      fleet.ctx.db.transaction().execute(async (db) => {
        const count = async () => (await counter.execute(db)).rows[0].count;
        const before = await count();
        await sendAlerts({ ...fleet.ctx, db }, channel);
        return (await count()) - before;
      });
    const outdated = await pass();
    await fleet.sql('analyze outbox');
    return Math.max(outdated, await pass());
  }

  const PAUSE = "insert into channels values ($1, now() + interval '1 hour')";
  const pager = ({ settings }) => ({
    ALERT_WEBHOOK_URL: `pagerduty+${settings.ALERT_WEBHOOK_URL}?routing_key=key`,
  });

  test.for([
    ['in a flood', {}, []],
    ['behind a refusal', {}, ["update outbox set due_at = due_at + interval '1 hour' where channel = $1"]],
    ['for a pause to end', {}, [PAUSE, 'delete from outbox where channel = $1 and sent_at is not null']],
    ['for a pager', pager, [PAUSE]],
    [
      'with their closings behind them',
      {},
      [
        `insert into outbox (channel, topic, payload, created_at, due_at)
        select channel, topic, (payload::jsonb || '{"status": "closed"}')::json, created_at, due_at
        from outbox where channel = $1 and sent_at is null order by id`,
      ],
    ],
  ])('%s', async ([, env, statements], { start }) => {
    const fleet = await start({ env, without: ['scheduler'] });
    const [{ name }] = fleet.ctx.systems.alertChannels;
    await fleet.sql(`
      insert into outbox (channel, topic, payload, created_at, sent_at)
      select 'shop', gen_random_uuid(), '{}', now(), now() from generate_series(1, 2000);
      analyze outbox`);
    await holdAlerts(fleet, name, 2000);
    for (const statement of statements) await fleet.sql(statement, name);
    const read = await rowsReadByPass(fleet, name);
    expect(read).toBeGreaterThan(0);
    expect(read).toBeLessThan(200);
    expect(fleet.alerts.received).toEqual([]);
  });
});

test('a flood that is held keeps back no closing notice of an earlier case, and then goes as one message', async ({
  start,
}) => {
  const fleet = await start();
  await holdAlerts(fleet, fleet.ctx.systems.alertChannels[0].name, 100);
  const [{ id, subject }] = await fleet.sql('select id, subject from cases order by id limit 1');
  await fleet.post(`/v1/cases/${id}/close`);
  await fleet.until(() =>
    expect(fleet.alertsOf('order-rejected')).toMatchObject([
      { subject, status: 'closed' },
      { subject: null, text: expect.stringContaining('(100 cases)') },
    ]),
  );
});

const fleet = await sharedFleet();
const pageOf = async (path) => (await fleet.request('GET', path)).text;

describe('partial refunds', () => {
  /** A payment of R$ 1,299.00 that has had that many refunds of R$ 1.00, one by the API and the rest as its copies. */
  async function refundedInParts(count) {
    const payment = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
    await refundOf(fleet, payment, 'part-1', 100);
    await fleet.until(async () => (await fleet.payment(payment)).refundedCents === 100);
    for (const index of times(count - 1, (n) => n + 2))
      await fleet.sql(
        `insert into refunds select (jsonb_populate_record(refunds, $2)).* from refunds where payment_id = $1 and number = 1`,
        payment.id,
        { number: index, key: `part-${index}` },
      );
    await fleet.sql('update sales set voided_cents = $2 where payment_id = $1', payment.id, 100 * count);
    const [{ voids }] = fleet.cielo.salesOf(payment.requestId);
    voids.push(...times(count - 1, () => voids[0]));
    return payment;
  }

  test('stop at 50, even if asked for at once, and a repeated key still gets its refund', async () => {
    const payment = await refundedInParts(49);
    const answers = await Promise.all(times(3, (index) => refundOf(fleet, payment, `last-${index}`, 100)));
    expect(answers.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([202, 409, 409]);
    expect(answers.find(({ status }) => status === 409).json).toMatchObject({
      type: expect.stringContaining('too-many-refunds'),
      detail: expect.stringMatching(/limit of 50 .*1,249\.00 .*whole/),
      refundableCents: 124_900,
    });
    expect((await refundOf(fleet, payment, 'part-7', 100)).status).toBe(200);

    expect((await refundOf(fleet, payment, 'rest', 124_900)).status).toBe(202);
    expect(await fleet.paymentReaches(payment, 'refunded')).toMatchObject({ refundedCents: 129_900 });
  });

  test('that were stored past the limit all show, and the rest can be refunded', async () => {
    const payment = await refundedInParts(60);
    expect((await fleet.payment(payment)).refunds).toHaveLength(60);
    const page = await pageOf(`/console/payments/${payment.id}`);
    expect(page).toContain('limit of 50 partial refunds');
    expect(page).not.toContain('refund-amount');

    expect((await refundOf(fleet, payment, 'rest')).json.refund.amountCents).toBe(123_900);
    expect(await fleet.paymentReaches(payment, 'refunded')).toMatchObject({ refundedCents: 129_900 });
  });
});

test('the uploads of a web that was killed soon keep no other out, and are then deleted', async ({
  start,
}) => {
  const own = await start({ without: ['scheduler'] });
  await own.sql(`
    insert into uploads (id, name, is_trial, state, received_at)
    select gen_random_uuid(), 'cut.csv', false, 'receiving', now() from generate_series(1, 20)`);
  const headers = { prefer: 'respond-async' };
  const upload = () => own.request('POST', '/v1/statements', { body: asFile(portalCsv([])), headers });
  expect((await upload()).status).toBe(429);
  await own.skip(6 * own.ctx.settings.timings.sweep.interval);
  expect((await upload()).status).toBe(202);

  await own.skip(HOUR);
  await forgetUploads(own.ctx, new Date(0));
  expect(await own.sql('select state from uploads')).toEqual([{ state: 'waiting' }]);
});

describe('an order of 1,000 items', () => {
  const PAGES = [
    '/console',
    '/console/cases',
    '/console/orders',
    '/console/search?q=Cliente',
    '/v1/orders',
    '/v1/cases',
  ];

  test('adds little to what a list or a card reads, and its case still names what changed', async ({
    start,
  }) => {
    const own = await start();
    const bytesOfPages = async () => {
      await own.drain();
      const bytes = [];
      for (const page of PAGES)
        bytes.push(
          await bytesRead(own.ctx, async () => expect((await own.request('GET', page)).status).toBe(200)),
        );
      return bytes;
    };
    const before = await bytesOfPages();
    const { happened } = await changeDelivered(own, newCode(), 1000);
    expect(happened).toMatch(/was 1 × P-0,.* 1 × P-9 and 990 more; is now 2 × P-0,.* and 990 more/);
    const added = (await bytesOfPages()).map((bytes, index) => bytes - before[index]);
    expect(Math.min(...added)).toBeGreaterThan(0);
    expect(Math.max(...added)).toBeLessThan(25_000);

    await own.sql('update order_changes set brief = null');
    expect(await own.openCases()).toMatchObject([{ happened }]);
  });

  test('keeps no name in its outline or its brief once it is erased', async () => {
    const code = newCode();
    const [cpf, razaoSocial] = ['52998224725', 'Zuleica Rara'];
    await fleet.pied.save(code, { invoice: { cpf, razaoSocial } });
    await changeDelivered(fleet, code, 300);
    await fleet.pied.save(code, { invoice: { cpf, razaoSocial: `${razaoSocial} Filha` } });
    await atRest(fleet);
    await fleet.drain();
    const places = () =>
      fleet.sql(`select from orders where outline::text ~ 'Zuleica'
        union all select from order_changes where brief::text ~ 'Zuleica'`);
    expect(await places()).toHaveLength(2);
    expect((await fleet.post('/v1/privacy/erase', { taxId: cpf, reason: 'asked' })).json.orders).toEqual([
      code,
    ]);
    expect(await places()).toEqual([]);
  });

  test.for([
    ['odd-total', { finalValue: 5 }],
    ['incomplete', { invoice: null }],
    ['delivered', {}],
  ])('is listed as %s, in the words of its own page', async ([name, fields]) => {
    const code = newCode();
    await fleet.pied.save(code, { ...manyItems(1000, 1), ...fields });
    await fleet.pied.pay(code);
    await fleet.until(async () => expect((await fleet.order(code)).standing.name).toBe(name));
    await fleet.drain();
    const { items } = await fleet.get(`/v1/orders?q=${code}`);
    expect(items).toHaveLength(1);
    expect(await fleet.order(code)).toMatchObject(items[0]);
  });
});

test('the case of an order that keeps changing holds only its first change and its last', async () => {
  const code = newCode();
  await fleet.pied.pay(code, costing(100));
  await fleet.orderReaches(code, 'delivered');
  for (const total of [110, 120, 130, 140, 150]) {
    await fleet.pied.save(code, costing(total));
    await fleet.drain();
  }
  expect(await fleet.openCases(code)).toMatchObject([
    {
      happened: expect.stringMatching(/Amount: was R\$100\.00; is now R\$150\.00\./),
    },
  ]);
  const [{ details }] = await fleet.sql(
    "select details from cases where subject = $1 and status = 'open'",
    code,
  );
  expect(details.changeIds).toHaveLength(2);
});
