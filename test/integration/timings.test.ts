import { describe, expect } from 'vitest';
import { RESET_BEFORE } from '../../sandbox/faults.ts';
import { newCode, test } from '../support/fixtures.ts';

describe('a long grace', () => {
  test('puts off neither the case for an acquirer that refuses connections, nor the sale', async ({
    start,
  }) => {
    const fleet = await start({ env: { INQUIRY_GRACE: '1h', PAYMENT_DEADLINE: '30m' } });
    await fleet.cielo.api.stop();
    const payment = await fleet.pay('approved');
    await fleet.caseOpens('acquirer-unreachable', 'cielo');
    await fleet.cielo.api.start();
    await fleet.paymentReaches(payment, 'confirmed');
    expect(fleet.cielo.standing()).toHaveLength(1);
  });

  test('for the ERP alone keeps a lost order from being resent, while a lost payment is declined', async ({
    start,
  }) => {
    const fleet = await start({ env: { ERP_INQUIRY_GRACE: '1h', INQUIRY_GRACE: '2s' } });
    const [lost, control] = [newCode(), newCode()];
    fleet.erp.inserts.plan(lost, RESET_BEFORE);
    await fleet.pied.pay(lost);
    await fleet.orderReaches(lost, 'ambiguous');
    // With a newer order found, nothing but the grace keeps the lost one waiting.
    await fleet.pied.pay(control);
    await fleet.orderReaches(control, 'delivered');

    // With no sale to serve as a control this takes three of the short graces, where the order needs one.
    fleet.cielo.saleFaults.always(RESET_BEFORE);
    const { reason } = await fleet.paymentReaches(await fleet.pay('approved'), 'declined');
    await fleet.drain();
    expect([reason, (await fleet.order(lost)).state, fleet.insertsOf(lost).length]).toEqual([
      'not-found',
      'ambiguous',
      1,
    ]);
  });
});
