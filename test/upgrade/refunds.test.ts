import { describe, expect } from 'vitest';
import { LOST_ANSWER, RESET_AFTER } from '../../sandbox/faults.ts';
import { eventually } from '../support/eventually.ts';
import { test, upgrade } from './deployment.ts';
import { callsOf, errorsOf, hastyVoids, standingSalesOf, wrongfulCharges } from './evidence.ts';
import { LATER_RELEASES, RELEASES } from './releases.ts';
import { askEarly, refund, takePayment, VOID_REFUSED, voidAnswered } from './traffic.ts';

/** A payment that is declined while the acquirer hides its sale, which then turns up. */
async function chargeLate(side, cielo) {
  cielo.indexLag = Infinity;
  cielo.saleFaults.plan('hidden', RESET_AFTER);
  const payment = await side.paymentReaches(await side.pay('hidden'), 'declined');
  cielo.salesOf(payment.requestId)[0].visibleAt = 0;
  return payment;
}

describe.concurrent.for(RELEASES)('after an upgrade from release $name', (release) => {
  test('refunds that it began in vain are finished, five seconds on', async ({ run }) => {
    const deployment = await run(release);
    const { cielo, released, current } = deployment;
    cielo.voidFaults.always(VOID_REFUSED);
    const byOperator = await takePayment(released);
    const late = await chargeLate(released, cielo);
    // The two voids go close together, so that the handover falls within five seconds of both.
    await released.paymentReaches(late, 'refunding');
    await refund(released, byOperator);
    await Promise.all([late, byOperator].map((payment) => voidAnswered(released, payment)));
    await released.kill('worker');
    for (const payment of [late, byOperator]) await askEarly(deployment, payment);
    await upgrade(deployment);
    const [owed, ...others] = await wrongfulCharges(current);
    expect([owed, ...others]).toMatchObject([{ Payment: late.id, Cause: 'late-charge', 'Refunded at': '' }]);

    cielo.voidFaults.always();
    await current.start('worker');
    await Promise.all([late, byOperator].map((payment) => current.paymentReaches(payment, 'refunded')));
    expect([late, byOperator].flatMap((payment) => standingSalesOf(cielo, payment))).toEqual([]);
    expect(hastyVoids(cielo)).toEqual([]);
    expect(await wrongfulCharges(current)).toMatchObject([
      { ...owed, 'Refunded at': expect.stringMatching(/\d/) },
    ]);
    expect([errorsOf(current), deployment.crashes]).toEqual([[], []]);
  });
});

describe.concurrent.for(LATER_RELEASES)('after an upgrade from release $name', (release) => {
  test('a partial refund whose void was out is made once, even with its next question cleared', async ({
    run,
  }) => {
    const deployment = await run(release);
    const { cielo, released, current, sql } = deployment;
    const [wasOut, wasCleared] = [await takePayment(released), await takePayment(released)];
    const refundPart = ({ id }) =>
      released.asShop('POST', `/v1/payments/${id}/refunds`, { amountCents: 100 }, { 'idempotency-key': 'a' });
    cielo.voidFaults.plan(wasOut.requestId, LOST_ANSWER);
    await refundPart(wasOut);
    await eventually(() => callsOf(cielo, 'void', wasOut).length === 1);
    await released.kill('worker');
    await refundPart(wasCleared);
    // As a worker of the first release left it.
    await sql('update refunds set due_at = null where payment_id = $1', wasCleared.id);
    await sql('update payments set due_at = null, review_at = null where id = $1', wasCleared.id);
    await upgrade(deployment);

    await current.start('worker');
    for (const payment of [wasOut, wasCleared]) {
      await eventually(async () => expect((await current.payment(payment)).refundedCents).toBe(100));
      expect(callsOf(cielo, 'void', payment)).toHaveLength(1);
    }
  });
});
