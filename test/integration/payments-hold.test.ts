import { describe, expect } from 'vitest';
import { test } from '../support/fixtures.ts';

const writesOf = ({ cielo }) => cielo.calls.filter(({ kind }) => kind !== 'query').map(({ kind }) => kind);

describe('a hold of payments', () => {
  test('keeps sales waiting under one case, and they go on its release', async ({ start }) => {
    const fleet = await start({ env: { PAYMENT_DEADLINE: '10m' } });
    await Promise.all([fleet.post('/v1/payments/hold'), fleet.post('/v1/payments/hold')]);
    const payment = await fleet.pay('approved');
    await fleet.drain();
    expect([writesOf(fleet), (await fleet.get('/v1/status')).sales, await fleet.openCases()]).toMatchObject([
      [],
      'held',
      [{ kind: 'payments-held' }],
    ]);

    expect((await fleet.request('GET', '/console/payments')).text).toContain('/console/payments/release');
    await fleet.post('/v1/payments/release');
    await fleet.paymentReaches(payment, 'confirmed');
    expect(await fleet.openCases()).toEqual([]);
  });

  test('declines a payment that waits too long, and does not blame the acquirer', async ({ start }) => {
    const fleet = await start({ env: { PAYMENT_DEADLINE: '2s' } });
    await fleet.post('/v1/payments/hold');
    expect((await fleet.paymentReaches(await fleet.pay('approved'), 'declined')).reason).toBe('not-sent');
    expect(await fleet.openCases()).toMatchObject([{ kind: 'payments-held' }]);
  });

  test('has its case opened again if that is closed by hand', async ({ start }) => {
    const fleet = await start();
    await fleet.post('/v1/payments/hold', { reason: 'new merchant key' });
    const { id } = await fleet.caseOpens('payments-held');
    expect(await fleet.post(`/v1/cases/${id}/close`)).toMatchObject({
      status: 200,
      json: { status: 'closed' },
    });
    await fleet.drain();
    expect(await fleet.openCases()).toMatchObject([
      { kind: 'payments-held', happened: expect.stringContaining('admin: new merchant key') },
    ]);

    await fleet.post('/v1/payments/release');
    await fleet.drain();
    expect(await fleet.openCases()).toEqual([]);
  });

  test("stops an automatic refund, and not an operator's", async ({ start }) => {
    const fleet = await start({ env: { PAYMENT_DEADLINE: '10m' } });
    const good = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
    fleet.cielo.indexLag = Infinity;
    const late = await fleet.paymentReaches(await fleet.pay('lost-answer'), 'declined');
    await fleet.post('/v1/payments/hold');
    fleet.cielo.salesOf(late.requestId)[0].visibleAt = 0;
    await fleet.paymentReaches(late, 'refunding');
    await fleet.post(`/v1/payments/${good.id}/refund`);
    await fleet.paymentReaches(good, 'refunded');
    await fleet.drain();
    expect(writesOf(fleet)).toEqual(['sale', 'sale', 'void']);

    await fleet.post('/v1/payments/release');
    await fleet.until(() => expect(fleet.cielo.standing()).toEqual([]));
  });
});
