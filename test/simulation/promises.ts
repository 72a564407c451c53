// The promises, judged from the models' own ledgers. Each function gives all that is wrong.

const MINUTE = 60_000;
const stands = ({ status }) => status === 'charged' || status === 'held';
const allOf = (findings) => Object.keys(findings).filter((harm) => findings[harm]);

/** What must hold after every step. `story` is what PIED and the operators did to the order. */
export function orderHarm(order, copies, story) {
  return allOf({
    'an order was doubled': copies > 1,
    'an unpaid order was sent': copies > 0 && !story.wasPaid,
    'a dismissed order was sent': copies > 0 && story.isFraud,
    'an order is delivered, and not in the ERP':
      order.state === 'delivered' && copies === 0 && (!story.wasSwallowed || order.call.verdict === 'found'),
    'an order is sent for ever': story.failedInserts > 3,
  });
}

/** What must hold once the faults have stopped, and all that was due has been done. */
export function orderLeftUndone(order, copies, story) {
  const needsPerson = ['escalated', 'rejected', 'delivered'].includes(order.state) || story.mayBeHeldUp;
  const hasCase = needsPerson && order.openCase !== null;
  return allOf({
    'a paid order was lost': story.isPaid && !story.isFraud && copies === 0 && !hasCase,
    'an order is in the ERP, and Vigia does not know': copies > 0 && order.state !== 'delivered' && !hasCase,
  });
}

export const partsOf = (sales) =>
  sales.flatMap(({ parts }) => parts).reduce((sum, { cents }) => sum + cents, 0);
const recordedParts = ({ refunds }) =>
  refunds.reduce(
    (sum, { cause, refundedAt, amountCents }) => sum + (cause === 'shop' && refundedAt ? amountCents : 0),
    0,
  );

export function paymentHarm(payment, { requests, sales }, story) {
  if (!payment) return [];
  const isGood = (sale) => sale.status === 'charged' && sale.amountCents === payment.amountCents;
  const kept = payment.sales.find((sale) => sale.kept);
  const capturedCents = sales.find(({ id }) => id === kept?.id)?.capturedCents;
  const gaps = sales.flatMap(({ voidedAt }) => voidedAt.slice(1).map((at, index) => at - voidedAt[index]));
  return allOf({
    'more was given back than was asked': partsOf(sales) > story.askedCents,
    'a partial refund is recorded, and was not made': recordedParts(payment) > partsOf(sales),
    'a sale was sent twice': requests.length > 1,
    'a sale was captured twice': sales.some(({ isCapturedAgain }) => isCapturedAgain),
    'a capture took what nobody asked for': sales.some(
      ({ sentCents }) => sentCents && !story.askedToCapture.has(sentCents),
    ),
    'a capture is recorded for another amount':
      payment.state === 'confirmed' && capturedCents && kept.amountCents !== capturedCents,
    'a payment is confirmed with no good charge': payment.state === 'confirmed' && !sales.some(isGood),
    'a good sale was voided': story.hasShipped && !story.wasRefundAsked && !sales.some(isGood),
    'a payment was confirmed after its deadline':
      payment.confirmedAt >= payment.resolveBy && !story.wasKept && !story.wasAuthorized,
    'a payment is refunded, and no sale was voided':
      payment.state === 'refunded' && !sales.some(({ status }) => status === 'voided'),
    // The margin is for a deadline job that is lost a few times in a row.
    'a customer waited past the deadline': story.decidedAt - payment.resolveBy > 2 * MINUTE,
    'two voids of one sale came too close': gaps.some((gap) => gap < 5000),
  });
}

export function paymentLeftUndone(payment, { sales }) {
  if (!payment) return allOf({ 'a charge stands that has no payment': sales.some(stands) });
  return allOf({
    'a payment never ended': !['confirmed', 'declined', 'cancelled', 'refunded'].includes(payment.state),
    'a partial refund never ended': payment.refunds.some(
      ({ cause, refundedAt }) => cause === 'shop' && !refundedAt,
    ),
    'a card was left with a hold': sales.some(({ isManual, status }) => isManual && status === 'held'),
    'a wrongful charge stands': sales.filter(stands).length > Number(payment.state === 'confirmed'),
  });
}

// What follows holds for as long as Redis is not lost, whatever becomes of Postgres.

const OFF = ['refunding', 'refunded', 'cancelled'];

/** The states that a payment may be in, some time after the shop has heard of one. Any may follow an earlier one. */
const MAY_FOLLOW = {
  ambiguous: ['escalated', 'authorized', 'capturing', 'confirmed', 'declined', ...OFF],
  authorized: ['capturing', 'confirmed', ...OFF],
  capturing: ['confirmed', ...OFF],
  escalated: OFF,
  confirmed: OFF,
  declined: OFF,
  cancelled: OFF,
  refunding: OFF,
  refunded: [],
};

export const mayFollow = (heard, state) => MAY_FOLLOW[heard]?.includes(state) ?? true;

export function orderBurden(order) {
  return allOf({
    'a rewind left an order to a person': order.call.isUnrecorded || order.openCase === 'order-stranded',
  });
}

/** `heard` is the payment as the shop last heard of it, and `times` are those that it had when the shop first did. */
export function paymentBurden(payment, _, { heard, times = {}, refundKeys, captureKey, hasWavered }) {
  if (!payment) return allOf({ 'a payment that the shop heard of is gone': heard });
  const isUnrecorded = ({ call }) => call.isUnrecorded;
  return allOf({
    'a rewind left a payment to a person': [payment, ...payment.refunds].some(isUnrecorded),
    'a capture that the shop asked for is gone': captureKey && payment.captureKey !== captureKey,
    'a payment has new times': Object.entries(times).some(([field, time]) => +payment[field] !== +time),
    'a payment contradicts what the shop heard': heard !== payment.state && !mayFollow(heard, payment.state),
    'an event contradicts an earlier one': hasWavered,
    'a refund that the shop asked for is gone': [...refundKeys].some((key) =>
      payment.refunds.every((refund) => refund.key !== key),
    ),
  });
}

export function shopLeftUntold(payment, { sales }, { lastEvent, captureKey, wasCalledOff }) {
  const wasRefused = sales.some(({ refusal }) => refusal);
  return allOf({
    'the shop never heard the end of a payment': payment && payment.state !== lastEvent,
    'a capture was given up that could be made':
      captureKey && !payment.confirmedAt && !wasCalledOff && !wasRefused,
  });
}

/** `counted` has each SKU's last count, with the payments that had taken their items by then. */
export function stockHarm(stock, payments, counted) {
  return [...stock.values()].flatMap(({ sku, onHand, reserved }) => {
    const sumOf = (holds) =>
      payments
        .filter(holds)
        .flatMap(({ items }) => items)
        .reduce((sum, line) => sum + (line.sku === sku ? line.quantity : 0), 0);
    const count = counted?.get(sku);
    return allOf({
      [`the reserved stock does not add up: ${sku}`]:
        reserved !==
        sumOf(({ state }) =>
          ['pending', 'authorizing', 'ambiguous', 'authorized', 'capturing'].includes(state),
        ),
      [`the stock on hand does not add up: ${sku}`]:
        count &&
        onHand !== count.onHand - sumOf(({ id, confirmedAt }) => confirmedAt && !count.taken.has(id)),
    });
  });
}
