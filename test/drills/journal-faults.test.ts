import { describe, expect } from 'vitest';
import { backUp } from '../../sandbox/stores/stores.ts';
import { sweepAll } from '../../src/features.ts';
import { keepDeadlines } from '../../src/payments/deadlines.ts';
import { IS_BEHIND } from '../../src/platform/db/transaction.ts';
import { encode } from '../../src/platform/journal/entry.ts';
import { REPLAY_LOCK } from '../../src/platform/journal/journal.ts';
import { KEYS } from '../../src/platform/journal/keys.ts';
import { append, beginEpoch, readReach, readTip } from '../../src/platform/journal/stream.ts';
import { checkJournal } from '../../src/recovery/check.ts';
import { recover } from '../../src/recovery/recover.ts';
import { eventually, latch } from '../support/eventually.ts';
import { redisCommand } from '../support/failover.ts';
import { newCode, pathOf, test, times } from '../support/fixtures.ts';
import { forgetting, startAgain, takeBackup } from '../support/forgetting.ts';
import { repeated } from '../support/ledgers.ts';
import { lockRow, lockWaiters } from '../support/locks.ts';
import { endedPayment } from '../support/people.ts';

const items = [{ sku: 'MOD', quantity: 1 }];
const coverOf = async ({ sql }) =>
  (await sql('select is_covered from rewinds order by id')).map((row) => row.is_covered);
const salesSent = ({ cielo }) => cielo.calls.filter(({ kind }) => kind === 'sale').length;

async function openAtEnd(fleet) {
  await fleet.until(
    async () => (await fleet.sql('select from rewinds where polled_at is null')).length === 0,
  );
  await fleet.drain();
  return (await fleet.openCases()).map(({ kind }) => kind);
}

async function whileRedisIsDown({ redis, ctx }, work) {
  await redis.stop();
  const result = await work();
  await redis.start();
  await eventually(async () => (await ctx.redis.ping()) === 'PONG');
  return result;
}

/** Makes each append fail, and nothing else. Gives the function that ends this. */
async function refuseAppends({ ctx: { redis } }) {
  await redis.multi().rename(KEYS.loose, 'aside').set(KEYS.loose, 'not a stream').exec();
  return () => redis.rename('aside', KEYS.loose);
}

/** Replays the journal, and runs `meanwhile` before that commits. */
function duringReplay({ ctx }, meanwhile) {
  const replays = [...ctx.features.replays, { kinds: [], finish: meanwhile }];
  return recover({ ...ctx, features: { ...ctx.features, replays } });
}

describe('an entry that did not reach Redis', () => {
  test('is acknowledged while Redis is down, reaches it afterwards, and is then put back', async ({
    start,
  }) => {
    const fleet = await start();
    const paid = await endedPayment(fleet);
    const restore = await takeBackup(fleet);
    await fleet.stopRoles();
    const answers = await whileRedisIsDown(fleet, async () => [
      await fleet.asShop('PUT', '/v1/stock/MOD', { onHand: 7 }),
      await fleet.submit('approved'),
      await fleet.asShop('POST', `/v1/payments/${paid.id}/refunds`, {}, { 'idempotency-key': 'whole' }),
      await fleet.post('/v1/dispatch/hold'),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([200, 202, 202, 200]);
    await checkJournal(fleet.ctx);
    await restore();
    await startAgain(fleet);

    await fleet.paymentReaches(paid, 'refunded');
    await fleet.paymentReaches(answers[1].json, 'declined');
    expect((await fleet.stock('MOD')).onHand).toBe(7);
    expect([await coverOf(fleet), await openAtEnd(fleet)]).toEqual([[true], ['dispatch-held']]);
  });

  test('is put back from its process, if the database goes back before Redis takes it', async ({ start }) => {
    const fleet = await start();
    const code = newCode();
    await fleet.pied.save(code);
    await fleet.orderReaches(code, 'captured');
    const restore = await takeBackup(fleet);
    const mend = await refuseAppends(fleet);
    expect((await fleet.post(`/v1/orders/${code}/dismiss`)).status).toBe(200);
    await restore();
    await mend();
    await startAgain(fleet);

    await fleet.pied.pay(code);
    expect([await openAtEnd(fleet), await coverOf(fleet)]).toEqual([[], [true]]);
    expect([(await fleet.order(code)).state, fleet.erp.entriesOf(code)]).toEqual(['dismissed', []]);
  });

  test('goes before the next of its process, so that a sale still counts against the stock that was put', async ({
    start,
  }) => {
    const fleet = await start();
    await fleet.stock('MOD', 20);
    await forgetting(fleet, async () => {
      const mend = await refuseAppends(fleet);
      await fleet.stock('MOD', 1);
      await mend();
      await fleet.paymentReaches(await fleet.pay('approved', { items }), 'confirmed');
    });
    expect((await fleet.stock('MOD')).onHand).toBe(0);
  });

  test('because its process died after the commit, is added before the shop reads its decision', async ({
    start,
  }) => {
    const fleet = await start({ env: { SHOP_WEBHOOK_URL: '', SHOP_WEBHOOK_SECRET: '' } });
    const answer = latch();
    fleet.cielo.saleFaults.always({ after: answer.opened });
    const restore = await takeBackup(fleet);
    const payment = await fleet.paymentReaches(await fleet.pay('approved'), 'authorizing');
    const mend = await refuseAppends(fleet);
    answer.open();
    await eventually(async () => (await fleet.payment(payment)).state === 'confirmed');
    await fleet.idle();
    await mend();
    const read = async () => (await fleet.asShop('GET', `/v1/payments/${payment.id}`)).json;
    const seen = await read();
    await restore();
    expect(await read()).toEqual(seen);
  });

  test('because Redis lost its last second, is added again, and the journal reaches as far as before', async ({
    start,
  }) => {
    const fleet = await start();
    const restore = await takeBackup(fleet);
    const { redis } = fleet.ctx;
    const reach = await readReach(fleet.ctx);
    const before = await Promise.all([KEYS.loose, KEYS.facts].map((key) => redis.dumpBuffer(key)));
    const payment = await endedPayment(fleet);
    await redis
      .multi()
      .del(KEYS.ids)
      .restore(KEYS.loose, 0, before[0], 'REPLACE')
      .restore(KEYS.facts, 0, before[1], 'REPLACE')
      .exec();
    await fleet.stopRoles();
    await whileRedisIsDown(fleet, () => {});
    await checkJournal(fleet.ctx);
    expect(await readReach(fleet.ctx)).toEqual(reach);
    await restore();
    await startAgain(fleet);
    expect([await coverOf(fleet), (await fleet.payment(payment)).state]).toEqual([[true], 'confirmed']);
  });
});

describe('a call', () => {
  test('does not go while Redis refuses its entry, and goes once afterwards', async ({ start }) => {
    const fleet = await start();
    await checkJournal(fleet.ctx);
    const mend = await refuseAppends(fleet);
    const [code, payment] = [newCode(), await fleet.pay('approved')];
    await fleet.pied.pay(code);
    await fleet.until(async () => {
      const histories = [await fleet.order(code), await fleet.payment(payment)].map(({ history }) => history);
      return histories.every((history) => history.some(({ detail }) => detail?.includes('journal')));
    });
    expect([fleet.insertsOf(code).length, salesSent(fleet)]).toEqual([0, 0]);
    await mend();
    await fleet.orderReaches(code, 'delivered');
    await fleet.paymentReaches(payment, 'confirmed');
    expect([fleet.insertsOf(code).length, salesSent(fleet), await fleet.openCases()]).toEqual([1, 1, []]);
  });

  test('does not go on a claim that began before a replay, and goes on the next', async ({
    start,
    onTestFinished,
  }) => {
    const fleet = await start();
    const free = await lockRow({ onTestFinished }, fleet, 'breakers', 'sales');
    const payment = await fleet.pay('approved');
    await eventually(async () => (await lockWaiters(fleet)) > 0);
    await beginEpoch(fleet.ctx);
    await free();
    const path = pathOf(await fleet.paymentReaches(payment, 'confirmed'));
    expect([path, salesSent(fleet)]).toEqual([
      ['pending', 'authorizing', 'pending', 'authorizing', 'confirmed'],
      1,
    ]);
  });
});

describe('a gap is not covered', () => {
  test('from a copy that is older than the emptying of Redis, and is from a later one', async ({ start }) => {
    const fleet = await start();
    const toOlder = await takeBackup(fleet);
    await redisCommand(fleet.redis, 'FLUSHALL');
    const payment = await forgetting(fleet, () => endedPayment(fleet));
    expect(await coverOf(fleet)).toEqual([true]);
    await toOlder();
    await startAgain(fleet);
    expect([await coverOf(fleet), (await fleet.payment(payment)).state]).toEqual([[false], 'confirmed']);
  });

  test('if Redis restarted too, and nothing has checked it since', async ({ start }) => {
    const fleet = await start();
    const restore = await takeBackup(fleet);
    const payment = await endedPayment(fleet);
    await restore();
    await whileRedisIsDown(fleet, () => {});
    await startAgain(fleet);
    expect([await coverOf(fleet), (await fleet.payment(payment)).state]).toEqual([[false], 'confirmed']);
  });

  test('up to where the journal was trimmed, which the case names, and what came after is put back', async ({
    start,
  }) => {
    const fleet = await start({ env: { JOURNAL_LIMIT_MB: '0.02' } });
    const restore = await takeBackup(fleet);
    const payments = [];
    for (const _ of times(20, Number)) payments.push(await endedPayment(fleet));
    await eventually(async () => (await fleet.ctx.redis.exists(KEYS.packing)) === 0);
    const reach = await readReach(fleet.ctx);
    await restore();
    await startAgain(fleet);
    const [{ details }] = await fleet.sql("select details from cases where kind = 'database-rewound'");
    expect(details).toMatchObject({ isCovered: false, unknownUntil: reach.toISOString() });
    const statusOf = async ({ id }) => (await fleet.asShop('GET', `/v1/payments/${id}`)).status;
    expect([await statusOf(payments[0]), await statusOf(payments.at(-1))]).toEqual([404, 200]);
  });

  test('if the copy was changed while Redis could not show that it was one', async ({ start }) => {
    const fleet = await start();
    const code = newCode();
    await fleet.pied.save(code);
    await fleet.orderReaches(code, 'captured');
    const restore = await takeBackup(fleet);
    await fleet.post(`/v1/orders/${code}/mark-entered`);
    await restore();
    // As after a restore that changes no identity.
    await fleet.sql('update database_identity set parts = read_identity()');
    const mend = await refuseAppends(fleet);
    await fleet.ctx.redis.rename(KEYS.ids, 'ids aside');
    await fleet.post(`/v1/orders/${code}/dismiss`);
    await Promise.all([mend(), fleet.ctx.redis.rename('ids aside', KEYS.ids)]);
    await startAgain(fleet);

    expect(await coverOf(fleet)).toEqual([false]);
    expect((await fleet.caseOpens('database-rewound')).happened).toContain(code);
  });

  test('for a database that has never followed the journal, which takes no entry older than itself', async ({
    start,
  }) => {
    const fleet = await start();
    await forgetting(fleet, () => fleet.stock('MOD', 5)).then(() => openAtEnd(fleet));
    await fleet.stock('MOD', 7);
    await fleet.stopRoles();
    await fleet.advance(1000);
    // As it is after an earlier release has run on it, and it has been upgraded again.
    await fleet.sql("update database_identity set journal_place = '0-0', seen_at = now()");
    await fleet.sql('delete from journal');
    await fleet.sql('update stock set on_hand = 9');
    await startAgain(fleet);

    expect([await coverOf(fleet), (await fleet.stock('MOD')).onHand]).toEqual([[true, false], 9]);
    expect((await fleet.caseOpens('database-rewound')).happened).not.toContain('Put back');
  });

  test('if the database refuses an entry, which the case names, and the others are put back', async ({
    start,
  }) => {
    const fleet = await start();
    const payments = await forgetting(fleet, async () => {
      const first = await endedPayment(fleet);
      const refused = [
        { kind: 'stock', subject: 'NEGATIVE', data: { onHand: -1 } },
        { kind: 'of-a-later-release', subject: 'UNKNOWN', data: {} },
      ].map((entry) => encode({ ...entry, at: fleet.now() }));
      await fleet.sql(
        "insert into journal (id, about) select unnest($1::text[]), ''",
        refused.map(({ id }) => id),
      );
      await append(fleet.ctx, refused);
      return [first, await endedPayment(fleet)];
    });
    expect((await fleet.caseOpens('database-rewound')).happened).toMatch(/did not fit .*NEGATIVE.*UNKNOWN/);
    expect(await coverOf(fleet)).toEqual([false]);
    for (const payment of payments) expect((await fleet.payment(payment)).state).toBe('confirmed');
  });
});

describe('a replay', () => {
  test('that cannot run fails the sweep, which the self-watch then reports', async ({ start }) => {
    const fleet = await start();
    const restore = await takeBackup(fleet);
    await endedPayment(fleet);
    await restore();
    await fleet.sql('drop trigger written_with_revision on orders');
    await expect(sweepAll(fleet.ctx)).rejects.toThrow(/checking it against its journal/);
  });

  test('is not taken for a session that keeps a payment from its deadline', async ({ start }) => {
    const fleet = await start({ without: ['payments'] });
    const payment = await fleet.pay('approved');
    const restore = await takeBackup(fleet);
    const stopPayments = await fleet.runRoles(['payments']);
    await fleet.paymentReaches(payment, 'confirmed');
    await stopPayments();
    await restore();
    await fleet.sql("update payments set review_at = review_at - interval '1 hour'");
    await duringReplay(fleet, () => Promise.allSettled([keepDeadlines(fleet.ctx)]));
    expect(
      await fleet.sql("select from scheduled_tasks where name = 'deadline' and problem is not null"),
    ).toEqual([]);
  });

  test('that is cut off leaves nothing behind, and the next puts each entry back once', async ({ start }) => {
    const fleet = await start();
    await fleet.stock('MOD', 10);
    const restore = await takeBackup(fleet);
    const payment = await endedPayment(fleet, { items });
    const before = await fleet.payment(payment);
    await restore();
    const cutOff = () =>
      fleet.sql(`select pg_terminate_backend(pid) from pg_locks
        where locktype = 'advisory' and database = (select oid from pg_database where datname = current_database())`);
    await expect(duringReplay(fleet, cutOff)).rejects.toThrow(/connection|ECONNRESET/i);
    expect([await fleet.sql('select from payments'), await coverOf(fleet)]).toEqual([[], []]);

    await startAgain(fleet);
    const stepsOf = ({ history }) => history.map(({ at, to, cause }) => [at, to, cause]);
    expect(stepsOf(await fleet.payment(payment))).toEqual(stepsOf(before));
    expect(await fleet.stock('MOD')).toMatchObject({ onHand: 9, reserved: 0 });
    expect([await coverOf(fleet), await openAtEnd(fleet)]).toEqual([[true], []]);
  });

  test('meets another restore, to the same copy, an older one and a newer one', async ({ start }) => {
    const fleet = await start();
    await fleet.stock('MOD', 100);
    const [payments, codes] = [[], []];
    async function trade() {
      codes.push(newCode());
      await fleet.pied.pay(codes.at(-1));
      payments.push(await endedPayment(fleet, { items }));
      const refunds = `/v1/payments/${payments[0].id}/refunds`;
      await fleet.asShop('POST', refunds, { amountCents: 100 }, { 'idempotency-key': codes.at(-1) });
      await fleet.until(async () => (await fleet.payment(payments[0])).refundedCents === 100 * codes.length);
      await fleet.orderReaches(codes.at(-1), 'delivered');
      await fleet.drain();
    }
    const copies = [];
    for (const _ of times(3, Number)) {
      copies.push(await takeBackup(fleet));
      await trade();
    }

    const [older, first, newer] = copies;
    for (const restore of [first, first, older, newer]) {
      await restore();
      await startAgain(fleet);
      expect([await coverOf(fleet), await openAtEnd(fleet)]).toEqual([[true], []]);
      await trade();
      await fleet.countReaches('payments', 'confirmed', payments.length);
      await fleet.countReaches('orders', 'delivered', codes.length);
      expect(await fleet.stock('MOD')).toMatchObject({ onHand: 100 - payments.length, reserved: 0 });
    }
    const voids = fleet.cielo.calls.filter(({ kind }) => kind === 'void');
    expect([salesSent(fleet), voids.length, fleet.erp.ledger.length]).toEqual([7, 7, 7]);
    expect(repeated(fleet.shop.received, ({ headers }) => headers['webhook-id'])).toEqual([]);
  });

  test('answers the shop 503 and never from the copy, while webhooks get 200', async ({ start }) => {
    const fleet = await start();
    const older = await endedPayment(fleet);
    const restore = await takeBackup(fleet);
    const newer = await endedPayment(fleet, { purchaseId: 'cart' });
    await restore();
    const code = newCode();
    let answers;
    await duringReplay(fleet, async () => {
      answers = await Promise.all([
        fleet.asShop('GET', `/v1/payments/${newer.id}`),
        fleet.asShop('GET', '/v1/payments?purchaseId=cart'),
        fleet.submit('approved', { purchaseId: 'cart' }),
        fleet.asShop('POST', `/v1/payments/${older.id}/refunds`, {}, { 'idempotency-key': 'whole' }),
        fleet.asShop('PUT', '/v1/stock/MOD', { onHand: 1 }),
        fleet.asShop('GET', '/v1/stock/MOD'),
      ]);
      // If each of these waited as long, the last would be turned away, which opens a case.
      answers.push(...(await Promise.all(times(60, () => fleet.submit('approved')))));
      expect(await fleet.pied.pay(code)).toBe(200);
      expect(await fleet.sql("select from inbox where source = 'webhook'")).toHaveLength(1);
    });
    expect(answers.map(({ status }) => status)).toEqual(answers.map(() => 503));
    await startAgain(fleet);
    await fleet.orderReaches(code, 'delivered');
    expect([(await fleet.payment(older)).state, salesSent(fleet)]).toEqual(['confirmed', 2]);
    expect(await openAtEnd(fleet)).toEqual([]);
  });

  test('that commits just after a statement began does not let that one read the copy', async ({ start }) => {
    const fleet = await start();
    const restore = await takeBackup(fleet);
    await endedPayment(fleet);
    await restore();
    const { ids } = await readTip(fleet.ctx);
    let reading;
    await duringReplay(fleet, async () => {
      // It takes its snapshot, and then waits for the replay's commit.
      const query = `select (select count(*) from payments), require_caught_up($1, null)
        from pg_advisory_xact_lock_shared(${REPLAY_LOCK})`;
      reading = fleet.sql(query, ids).catch(({ code }) => code);
      await eventually(async () => (await lockWaiters(fleet)) > 0);
    });
    expect(await Promise.resolve(reading)).toBe(IS_BEHIND);
  });

  test('loses no event to a worker that was sending another when the database went back', async ({
    start,
  }) => {
    const fleet = await start({ env: { PAYMENT_DEADLINE: '10m' } });
    await checkJournal(fleet.ctx);
    const restore = await backUp(fleet.env.DATABASE_URL);
    // The first event is taken, but slowly, and the others wait for that.
    const answer = latch();
    fleet.shop.faults.plan(null, { after: answer.opened });
    await fleet.sql("select nextval('outbox_id_seq')");
    const payments = [];
    for (const _ of times(3, Number))
      payments.push(await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed'));
    await restore();
    await checkJournal(fleet.ctx);
    answer.open();
    await fleet.until(async () => (await fleet.sql('select from outbox where sent_at is null')).length === 0);
    expect(new Set(fleet.shop.received.map(({ json }) => json.data.id))).toEqual(
      new Set(payments.map(({ id }) => id)),
    );
  });
});
