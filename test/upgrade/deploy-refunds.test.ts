import { describe, expect } from 'vitest';
import { RESET_AFTER } from '../../sandbox/faults.ts';
import { test } from './deployment.ts';
import { errorsOf, hastyVoids, standingSalesOf, wrongfulCharges } from './evidence.ts';
import { RELEASES } from './releases.ts';
import { askEarly, refund, takePayment, VOID_REFUSED, voidAnswered } from './traffic.ts';

/** A payment that is declined while the acquirer hides its sale, which then turns up. */
async function chargeLate(side, cielo) {
  cielo.indexLag = Infinity;
  cielo.saleFaults.plan('hidden', RESET_AFTER);
  const payment = await side.paymentReaches(await side.pay('hidden'), 'declined');
  cielo.salesOf(payment.requestId)[0].visibleAt = 0;
  return payment;
}

describe.for(RELEASES)('in a deploy over release $name', (release) => {
  test.for([
    ['released', 'current'],
    ['current', 'released'],
  ])(
    'refunds that %s code began in vain are finished by %s workers, five seconds on',
    async (sides, { midDeploy }) => {
      const deployment = await midDeploy(release);
      const { cielo, released } = deployment;
      const [first, second] = sides.map((side) => deployment[side]);
      if (first !== released) await Promise.all([released.kill('worker'), first.start('worker')]);

      cielo.voidFaults.always(VOID_REFUSED);
      const byOperator = await takePayment(first);
      const late = await chargeLate(first, cielo);
      // The two voids go close together, so that the handover falls within five seconds of both.
      await first.paymentReaches(late, 'refunding');
      await refund(first, byOperator);
      await Promise.all([late, byOperator].map((payment) => voidAnswered(first, payment)));
      await first.kill('worker');
      const charge = { Payment: late.id, Cause: 'late-charge' };
      const [owed, ...others] = await wrongfulCharges(second);
      expect([owed, ...others]).toMatchObject([{ ...charge, 'Refunded at': '' }]);

      cielo.voidFaults.always();
      for (const payment of [late, byOperator]) await askEarly(deployment, payment);
      await second.start('worker');
      await Promise.all([late, byOperator].map((payment) => second.paymentReaches(payment, 'refunded')));
      expect([late, byOperator].flatMap((payment) => standingSalesOf(cielo, payment))).toEqual([]);
      expect(hastyVoids(cielo)).toEqual([]);
      for (const side of [first, second]) {
        expect(await wrongfulCharges(side)).toMatchObject([
          { ...owed, 'Refunded at': expect.stringMatching(/\d/) },
        ]);
      }
      expect([errorsOf(first, second), deployment.crashes]).toEqual([[], []]);
    },
  );
});
