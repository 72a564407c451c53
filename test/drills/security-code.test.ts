import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { describe, expect } from 'vitest';
import { startRedis } from '../../sandbox/stores/stores.ts';
import { openSecurityCodes } from '../../src/platform/security-codes.ts';
import { dumpOf } from '../support/dumps.ts';
import { eventually } from '../support/eventually.ts';
import { newCode, test, times, updated } from '../support/fixtures.ts';

const env = { PAYMENT_DEADLINE: '5m', CIELO_TIMEOUT: '20s' };
const withCode = (securityCode) => ({ card: { token: 'approved', brand: 'Visa', securityCode } });
const codesSent = ({ cielo }, { requestId }) =>
  cielo.calls
    .filter(({ kind, key }) => kind === 'sale' && key === requestId)
    .map(({ body }) => body.Payment.CreditCard.SecurityCode);

/** Every file that Redis has written, and a snapshot taken now. */
async function filesOf(redis) {
  await redis.save();
  const [, folder] = await redis.config('GET', 'dir');
  return readdirSync(folder, { recursive: true })
    .filter((name) => /\.(aof|rdb)$/.test(name))
    .map((name) => readFileSync(join(folder, name), 'latin1'))
    .join('\n');
}

describe.concurrent('a security code', () => {
  test('reaches Cielo, passes through Redis unreadable, and is in no file, key, row or log', async ({
    startLive,
    onTestFinished,
  }) => {
    const fleet = await startLive({ env, without: ['payments'] });
    // Redis passes its messages on to a replica, which has files of its own.
    const replica = await startRedis({ replicaOf: fleet.redis.url });
    const listener = new Redis(replica.url);
    onTestFinished(() => {
      listener.disconnect();
      return replica.remove();
    });
    await eventually(async () => {
      const info = await listener.info();
      return ['master_link_status:up', 'aof_rewrite_in_progress:0'].every((line) => info.includes(line));
    });
    const messages = [];
    await listener.on('pmessage', (_, __, message) => messages.push(message)).psubscribe('*');

    // No number is written with a leading zero, so none can pass for it.
    const code = '0739';
    const submit = async (securityCode) =>
      (await fleet.submit('', { purchaseId: 'cart', ...withCode(securityCode) }, 'key')).json;
    const payment = await submit(code);
    // It is no part of what is hashed, so a repeat with another one is the same payment.
    expect((await submit('0000')).id).toBe(payment.id);
    const stored = async () => [fleet.logs(), ...Object.values(await dumpOf(fleet))].join('\n');
    const whileWaiting = await stored();
    await fleet.runRoles(['payments']);
    await fleet.paymentReaches(payment, 'confirmed');
    expect(codesSent(fleet, payment)).toEqual([code]);

    await fleet.ctx.redis.set('last', 'write');
    await eventually(async () => (await listener.get('last')) === 'write');
    const files = await Promise.all([fleet.ctx.redis, listener].map(filesOf));
    expect(files.map((text) => text.includes(payment.id))).toEqual([true, true]);
    const everything = [...files, whileWaiting, await stored()].join('\n');
    expect(everything.match(/security-code.*/g)).toBeNull();
    const sealed = messages.map((message) => message.replace(payment.id, '').trim()).filter(Boolean);
    expect(sealed).not.toEqual([]);
    for (const text of sealed) {
      expect(Buffer.from(text, 'base64').includes(code)).toBe(false);
      expect(everything.includes(text)).toBe(false);
    }
    expect(
      [everything, ...messages].join('\n').match(new RegExp(`(?<![\\w.:-])${code}(?![\\w-])`)),
    ).toBeNull();
  });

  test('goes from each of two webs to whichever of two workers makes its sale, on the connections that they have', async ({
    startLive,
  }) => {
    const fleet = await startLive({ env });
    const webs = [fleet, await fleet.runWeb()];
    await fleet.runRoles(['payments']);
    const codes = times(20, (index) => String(100 + index));
    const payments = await Promise.all(codes.map((code, index) => webs[index % 2].pay('', withCode(code))));
    await fleet.countReaches('payments', 'confirmed', codes.length);
    expect(payments.flatMap((payment) => codesSent(fleet, payment))).toEqual(codes);
    expect(await fleet.ctx.redis.info('clients')).toMatch(/^connected_clients:6\r$/m);
  });

  test('is kept for another try when the call never left, and through a restart of Redis', async ({
    startLive,
  }) => {
    const fleet = await startLive({ env });
    await fleet.cielo.api.stop();
    const payment = await fleet.pay('', withCode('123'));
    await eventually(async () =>
      (await fleet.payment(payment)).history.some(({ cause }) => cause === 'never-left'),
    );
    await fleet.redis.stop();
    await fleet.redis.start();
    await fleet.cielo.api.start();
    await fleet.paymentReaches(payment, 'confirmed');
    expect(codesSent(fleet, payment)).toEqual(['123']);
  });

  test('is handed out no more once its sale has gone', async ({ start }) => {
    const fleet = await start({ env });
    const payment = await fleet.paymentReaches(await fleet.pay('', withCode('123')), 'confirmed');
    await fleet.idle();
    expect(await fleet.ctx.securityCodes.read(payment.id)).toBe('gone');
  });

  test('is handed over by a web that is stopping, which meanwhile takes webhooks and no new code', async ({
    startLive,
  }) => {
    const fleet = await startLive({ env });
    const web = await fleet.runWeb();
    await fleet.ctx.queues.authorize.pause();
    const payment = await web.pay('', withCode('123'));
    const stopped = web.stop();
    const answers = await Promise.all([
      web.submit('', withCode('456')),
      web.webhook(updated({ code: newCode() })),
    ]);
    await fleet.ctx.queues.authorize.resume();
    await stopped;
    expect(answers.map(({ status }) => status)).toEqual([503, 200]);
    await fleet.paymentReaches(payment, 'confirmed');
    expect([codesSent(fleet, payment), (await fleet.get('/v1/payments')).total]).toEqual([['123'], 1]);
  });

  test.for(['vanish', 'stop'])(
    'whose web has to %s before any worker asks declines the payment, which is not sent without it',
    async (end, { startLive }) => {
      const fleet = await startLive({ env, without: ['payments'] });
      const web = await fleet.runWeb();
      const payment = await web.pay('', withCode('123'));
      // Closing its context cuts it off from the stores with no word, as a kill does.
      await (end === 'stop' ? web.stop() : web.ctx.close());
      await fleet.runRoles(['payments']);
      const { reason, declineCode, history } = await fleet.paymentReaches(payment, 'declined');
      expect([reason, declineCode, history.at(-1).detail, fleet.cielo.calls]).toEqual([
        'not-sent',
        'try-again',
        'its security code is gone',
        [],
      ]);
    },
  );

  test.for([
    ['another key', btoa('x'.repeat(32))],
    ['no key', ''],
  ])('that comes to a worker with %s declines the payment, and opens a case', async ([, key], { start }) => {
    const fleet = await start({ env, without: ['payments'] });
    const payment = await fleet.pay('', withCode('123'));
    await fleet.runRoles(['payments'], { CARD_DATA_KEY: key });
    const { reason, declineCode } = await fleet.paymentReaches(payment, 'declined');
    expect([reason, declineCode, fleet.cielo.calls]).toEqual(['not-sent', 'merchant-problem', []]);
    expect((await fleet.caseOpens('acquirer-unreachable')).happened).toContain('CARD_DATA_KEY');
  });

  test('is refused on a connection that subscribing would spoil for other commands', async ({
    start,
    onTestFinished,
  }) => {
    const { ctx, redis } = await start({ env });
    const older = new Redis(redis.url, { protocol: 2 });
    onTestFinished(() => older.disconnect());
    await older.ping();
    const codes = openSecurityCodes(older, ctx.settings.payments.cardDataKey, ctx.log);
    await expect(codes.hold('a', '123', 1000)).rejects.toThrow('RESP3');
    expect(await older.get('absent')).toBeNull();
  });

  test('gets 400 with no key', async ({ start }) => {
    const fleet = await start({ env: { CARD_DATA_KEY: '' } });
    expect((await fleet.submit('', withCode('123'))).json).toMatchObject({
      status: 400,
      errors: [{ field: 'card.securityCode' }],
    });
  });

  test.for([
    ['is down', ({ redis, ctx }) => redis.stop().then(() => eventually(() => ctx.redis.status !== 'ready'))],
    ['allows no channel', ({ ctx }) => ctx.redis.acl('SETUSER', 'default', 'resetchannels')],
  ])('gets 503 while Redis %s, and nothing is kept', async ([, obstruct], { startLive }) => {
    const fleet = await startLive({ env });
    await obstruct(fleet);
    expect((await fleet.submit('', withCode('123'))).status).toBe(503);
    expect(await fleet.sql('select from payments')).toEqual([]);
    expect(fleet.logs()).toContain('could not hold a security code');
  });
});
