import { describe, expect } from 'vitest';
import { RESET_AFTER } from '../../sandbox/faults.ts';
import { MINUTE, SECOND } from '../../src/platform/time.ts';
import { connectorWith, envFor, pay } from '../support/connectors.ts';
import { newCode, test, times } from '../support/fixtures.ts';
import { deliver, NO_PAYMENTS } from '../support/paid-orders.ts';
import { checkProof } from '../support/proof.ts';

const asking = (status, seconds) => ({
  answer: { status, headers: seconds ? { 'retry-after': String(seconds) } : {} },
});

const dispatchOf = async (fleet) => (await fleet.get('/v1/status')).dispatch;
const pauseBegins = (fleet) => fleet.until(async () => (await dispatchOf(fleet)) === 'paused');
const gapsBetween = (calls) => calls.slice(1).map(({ at }, index) => at - calls[index].at);

/** Once a pause has begun: more orders come, the ERP gets no call until it ends, and then each order goes once. */
async function expectSilenceFor(ms, fleet, first) {
  await pauseBegins(fleet);
  const [{ length: before }, { at }] = [fleet.erp.calls, fleet.erp.calls.at(-1)];
  const codes = [first, await pay(fleet), await pay(fleet)];
  await fleet.skipTo(at + ms - 2 * SECOND);
  await fleet.drain();
  for (const code of codes) await fleet.orderReaches(code, 'delivered');
  expect(fleet.erp.calls[before].at - at).toBeGreaterThanOrEqual(ms);
  expect([fleet.erp.ledger.map(({ code }) => code).sort(), await dispatchOf(fleet)]).toEqual([codes, 'open']);
}

describe('an ERP that asks for a wait', () => {
  test.for([
    ['a lookup', 'lookups', 429],
    ['a lookup', 'lookups', 503],
    ['an insert', 'inserts', 429],
  ])('in its answer to %s (%s, %i) gets no call until then', async ([, route, status], { start }) => {
    const [fleet, code] = [await start(), newCode()];
    fleet.erp[route].plan(code, asking(status, 600));
    await expectSilenceFor(10 * MINUTE, fleet, await pay(fleet, {}, code));
  });

  test('after it has stored the order is asked afterwards, and is not sent it again', async ({ start }) => {
    const [fleet, code] = [await start(), newCode()];
    fleet.erp.inserts.plan(code, { ...asking(503, 3600), takesEffect: true });
    await expectSilenceFor(60 * MINUTE, fleet, await pay(fleet, {}, code));
    expect(await fleet.statesOf(code)).not.toContain('escalated');
  });

  test('in its answer to a question about a lost insert does not use up the questions', async ({ start }) => {
    const [fleet, code] = [await start(), newCode()];
    fleet.erp.inserts.plan(code, RESET_AFTER);
    fleet.erp.lookups.plan(code, {}, asking(429, 600));
    await pay(fleet, {}, code);
    await pauseBegins(fleet);
    await fleet.advance(MINUTE);
    await expectSilenceFor(10 * MINUTE, fleet, code);
    expect(await fleet.statesOf(code)).not.toContain('escalated');
  });

  test("in its answer to a connector's own call gets no call until then, even if the connector tries again", async ({
    start,
    onTestFinished,
  }) => {
    const prepare = `
      const ask = () => call({ method: 'GET', url: env.ERP_URL + '/customer', headers }).catch(() => ({}));
      while ((await ask()).status !== 404);`;
    const fleet = await start({ env: envFor({ onTestFinished }, connectorWith({ prepare })) });
    fleet.erp.lookups.plan('customer', asking(425, 600));
    await expectSilenceFor(10 * MINUTE, fleet, await pay(fleet, { notes: 'bad' }));
  });

  test('in words that only its connector can read gets no call until then', async ({
    start,
    onTestFinished,
  }) => {
    const readInsert = `return { kind: 'turned-away', waitMs: 600000 };`;
    const fleet = await start({ env: envFor({ onTestFinished }, connectorWith({ readInsert })) });
    fleet.erp.inserts.plan(null, { answer: { status: 200, body: 'bad moment' } });
    await expectSilenceFor(10 * MINUTE, fleet, await pay(fleet));
  });

  test.for([429, 425])(
    'with a bare %i is left alone for twice as long each time',
    async (status, { start }) => {
      const fleet = await start({
        env: { ERP_INQUIRY_GRACE: '5m', INQUIRY_GRACE: '5m', ERP_CONCURRENCY: '1' },
      });
      fleet.erp.lookups.always(asking(status));
      for (const code of times(3, newCode)) await fleet.pied.pay(code);
      await fleet.until(() => fleet.erp.calls.length >= 4, 10 * MINUTE);
      const gaps = gapsBetween(fleet.erp.calls).slice(0, 3);
      expect(gaps.map((gap, index) => gap >= 5 * SECOND * 2 ** index)).toEqual([true, true, true]);
    },
  );

  test('leaves no order waiting in silence, and one that staff type in meanwhile is not sent', async ({
    start,
  }) => {
    const fleet = await start();
    fleet.erp.lookups.plan(null, asking(429, 600));
    await pay(fleet);
    await pauseBegins(fleet);
    const code = await pay(fleet);
    await fleet.caseOpens('order-stuck', code);
    expect((await fleet.request('GET', `/console/orders/${code}`)).text).toContain('Sending is paused');
    fleet.erp.typeIn(code);
    await fleet.skip(10 * MINUTE);
    await fleet.orderReaches(code, 'delivered');
    expect([fleet.insertsOf(code), await fleet.openCases(code)]).toEqual([[], []]);
  });

  test('in its answer to the proof pauses orders too, and the proof says that it cannot tell', async ({
    start,
  }) => {
    const fleet = await start({ at: '2026-09-17T12:00', env: NO_PAYMENTS });
    await deliver(fleet, 2);
    await fleet.skip(3 * MINUTE);
    fleet.erp.lookups.plan(null, asking(429, 600));
    const before = fleet.erp.calls.length;
    expect((await checkProof(fleet, '2026-09-17')).orders.verdict).toBe('cannot-tell');
    expect([fleet.erp.calls.length - before, await dispatchOf(fleet)]).toEqual([1, 'paused']);
  });
});

describe('doctor and preview', () => {
  const prepare = `for (const code of ['a', 'b']) await call({ method: 'GET', url: env.ERP_URL + '/' + code, headers });`;

  test('keep to ERP_RATE_LIMIT together, and to a pause that one of them met', async ({
    startLive,
    onTestFinished,
  }) => {
    const env = { ...envFor({ onTestFinished }, connectorWith({ prepare })), ERP_RATE_LIMIT: '2' };
    const fleet = await startLive({ env, without: ['dispatch'] });
    const code = await pay(fleet, { notes: 'bad' });
    await fleet.orderReaches(code, 'queued');
    const both = () => Promise.all([fleet.vigia('doctor'), fleet.vigia('preview', code)]);

    expect(await both()).toMatchObject([{ stdout: expect.stringMatching(/ok +ERP request/) }, { code: 0 }]);
    const { calls } = fleet.erp;
    expect(calls).toHaveLength(5);
    expect(Math.min(...calls.slice(2).map(({ at }, index) => at - calls[index].at))).toBeGreaterThanOrEqual(
      SECOND,
    );

    fleet.erp.lookups.plan('a', asking(429, 600));
    expect((await fleet.vigia('preview', code)).stderr).toContain('asked Vigia to wait');
    expect((await fleet.vigia('doctor')).stdout).toMatch(/fail +ERP lookup +the ERP has asked Vigia to wait/);
    expect(calls).toHaveLength(6);
  });
});
