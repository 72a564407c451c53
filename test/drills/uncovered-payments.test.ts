import { describe, expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { forgetting } from '../support/forgetting.ts';
import { chargeInDoubt, confirmed, countOf, declareRestore, FAILING, LOST, pageOf } from '../support/gaps.ts';

const env = { PAYMENT_DEADLINE: '10m' };

describe('what was unfinished before a gap that the journal does not cover', () => {
  test('a refund is asked about, and one that was made since is not sent again', async ({ start }) => {
    const fleet = await start({ env });
    const payment = await confirmed(fleet, 'cart');
    await fleet.ctx.queues.refund.pause();
    await fleet.post(`/v1/payments/${payment.id}/refund`);
    const makeRefund = () =>
      fleet.ctx.queues.refund.resume().then(() => fleet.paymentReaches(payment, 'refunded'));
    await forgetting(fleet, makeRefund, LOST);
    await fleet.paymentReaches(payment, 'refunded');
    expect(countOf(fleet, 'void')).toBe(1);
  });

  test('a payment that is cancelled while queries fail keeps its good sale for a person, who is warned of a double charge', async ({
    start,
  }) => {
    const fleet = await start({ env });
    await fleet.ctx.queues.authorize.pause();
    const payment = await fleet.pay('approved');
    const path = `/payments/${payment.id}`;
    async function charge() {
      await fleet.ctx.queues.authorize.resume();
      await fleet.paymentReaches(payment, 'confirmed');
      fleet.cielo.queryFaults.always(FAILING);
    }
    await forgetting(fleet, charge, LOST);
    await fleet.until(async () => (await fleet.payment(payment)).history.at(-1).cause === 'query-failed');
    const page = await pageOf(fleet, path);
    expect(page).toContain('The acquirer has not answered, so there may be a sale');
    expect(page).toContain('waits for you to keep or refund it');

    expect((await fleet.post(`/v1${path}/cancel`)).json.state).toBe('cancelled');
    fleet.cielo.queryFaults.always();
    await chargeInDoubt(fleet, payment);
    await fleet.drain();
    expect([countOf(fleet, 'void'), await fleet.openCases(payment.id)]).toMatchObject([
      0,
      [{ kind: 'payment-escalated' }],
    ]);
    for (const words of ['Keep the charge', 'would then charge them twice'])
      expect(await pageOf(fleet, path)).toContain(words);
    expect((await fleet.post(`/v1${path}/confirm`)).json.state).toBe('confirmed');
  });

  test('a payment that was never sent ends by itself, and the button for two late charges names their sum', async ({
    start,
  }) => {
    const fleet = await start({ env });
    await fleet.ctx.queues.authorize.pause();
    const payment = await fleet.pay('approved');
    const path = `/payments/${payment.id}`;
    await declareRestore(fleet);
    await fleet.ctx.queues.authorize.resume();
    expect(await fleet.paymentReaches(payment, 'declined')).toMatchObject({ reason: 'not-found' });
    expect([countOf(fleet, 'sale'), await fleet.openCases(payment.id)]).toEqual([0, []]);
    expect(await pageOf(fleet, path)).toContain('The acquirer showed none when it was asked');

    const charge = () => fleet.cielo.add({ merchantOrderId: payment.requestId, amount: 129_900 });
    charge();
    const { version } = await chargeInDoubt(fleet, payment);
    const { tid } = charge();
    await fleet.until(async () => (await pageOf(fleet, path)).includes(tid));
    expect(await pageOf(fleet, path)).toContain('Refund R$2,598.00');
    const stale = await fleet.post(`/v1${path}/refund`, { reason: 'a test', version });
    expect(stale.status, 'a page that showed one charge').toBe(409);
  });
});
