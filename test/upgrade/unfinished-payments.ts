import { expect } from 'vitest';
import { dayOf } from '../../sandbox/cielo/days.ts';
import { asFile, cielo03 } from '../../sandbox/cielo/statements.ts';
import { LOST_ANSWER, LOST_REQUEST, RESET_AFTER, RESET_BEFORE } from '../../sandbox/faults.ts';
import { eventually } from '../support/eventually.ts';
import { callsOf } from './evidence.ts';
import { act, CUSTOMER, refund, takePayment, UNAVAILABLE, VOID_REFUSED, voidAnswered } from './traffic.ts';

// Has a release leave payments in every state. Each step gives its payments, by name.

export const SKU = 'KIT';
export const ON_HAND = 10;
const ONE_KIT = { items: [{ sku: SKU, quantity: 1 }] };

// While the release runs, the acquirer answers no query about a sale on this card.
const OBSCURE = 'obscure';

/** Applies a statement that lists one good sale, one with a chargeback, whose case is then closed, and one that Vigia never made. */
export async function applyStatement({ released, cielo }) {
  await released.stock(SKU, ON_HAND);
  const confirmed = await takePayment(released, { ...ONE_KIT, customer: { name: CUSTOMER } });
  const disputed = await takePayment(released);
  const [sale, disputedSale] = [confirmed, disputed].map(({ requestId }) => cielo.salesOf(requestId)[0]);
  const stranger = { ...sale, merchantOrderId: `VG${'0'.repeat(18)}`, tid: '1020304050999999999A' };
  const statement = asFile(
    cielo03([sale, { ...disputedSale, chargedBack: true }, stranger], dayOf(sale.at, 1)),
  );
  expect((await released.upload(statement)).json).toMatchObject({ matched: 2, divergences: [{}, {}] });
  for (const { id } of await released.openCases(disputed.id)) await act(released, `/v1/cases/${id}/close`);
  return { confirmed, statement, coveredDay: dayOf(sale.at) };
}

/** The payments that the release decides, and one whose deadline passes. */
export async function settlePayments({ released, releasedWith, cielo }) {
  cielo.queryFaults.always((requestId) =>
    callsOf(cielo, 'sale', { requestId })[0]?.body.Payment.CreditCard.CardToken === OBSCURE
      ? UNAVAILABLE
      : undefined,
  );

  // The web that accepts a payment sets its deadline.
  const hurried = await releasedWith({ PAYMENT_DEADLINE: '12s' });
  await hurried.start('web');
  cielo.saleFaults.plan(OBSCURE, RESET_AFTER, RESET_BEFORE);
  const escalated = await hurried.pay(OBSCURE, ONE_KIT);
  await eventually(() => callsOf(cielo, 'sale', escalated).length === 1);
  await hurried.kill();

  const cancelled = await released.paymentReaches(await released.pay(OBSCURE), 'ambiguous');
  await act(released, `/v1/payments/${cancelled.id}/cancel`);
  const declined = await released.paymentReaches(await released.pay('denied'), 'declined');
  const refunded = await takePayment(released);
  await refund(released, refunded);
  cielo.saleFaults.plan('charged-twice', RESET_AFTER);
  const chargedTwice = await released.pay('charged-twice');

  await released.paymentReaches(refunded, 'refunded');
  await released.paymentReaches(escalated, 'escalated');
  return { escalated, cancelled, declined, refunded, chargedTwice };
}

/** Any process, web too, notices that a call's worker is gone. This puts that off, or brings it back. */
export const shiftReviews = ({ sql }, payments, by) =>
  sql(
    'update payments set review_at = review_at + $2::interval where id = any($1)',
    payments.map(({ id }) => id),
    by,
  );

/** Kills `payments` with a sale and a void out, and then leaves it more to do. */
export async function interruptPayments({ released, cielo, sql }) {
  const [voidRefused, voidOut, voidDue] = await Promise.all(
    Array.from({ length: 3 }, () => takePayment(released)),
  );
  cielo.saleFaults.plan(OBSCURE, RESET_AFTER, LOST_ANSWER);
  const ambiguous = await released.paymentReaches(await released.pay(OBSCURE, ONE_KIT), 'ambiguous');
  cielo.voidFaults.always((requestId) => (requestId === voidOut.requestId ? LOST_REQUEST : VOID_REFUSED));
  await refund(released, voidRefused);
  await voidAnswered(released, voidRefused);

  const [authorizing] = await Promise.all([released.pay(OBSCURE, ONE_KIT), refund(released, voidOut)]);
  await eventually(
    () => cielo.salesOf(authorizing.requestId).length === 1 && callsOf(cielo, 'void', voidOut).length === 1,
  );
  await released.kill('payments');
  await shiftReviews({ sql }, [authorizing, voidOut], '1 hour');
  cielo.queryFaults.always();
  cielo.voidFaults.always();

  await refund(released, voidDue);
  const pending = await released.pay('approved', ONE_KIT);
  return { voidRefused, voidOut, voidDue, ambiguous, authorizing, pending };
}
