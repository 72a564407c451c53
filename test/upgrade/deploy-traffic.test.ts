import { describe, expect } from 'vitest';
import { RESET_AFTER, RESET_BEFORE } from '../../sandbox/faults.ts';
import { thin } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { eventually } from '../support/eventually.ts';
import { inParallel } from '../support/load.ts';
import { test } from './deployment.ts';
import { callsOf, errorsOf, hastyVoids, lastToldOf, standingSalesOf } from './evidence.ts';
import { RELEASES } from './releases.ts';
import { newCode, refund, sendOrder, VOID_REFUSED } from './traffic.ts';

const ORDER_FAULTS = [undefined, RESET_AFTER, undefined, undefined, RESET_BEFORE, undefined];

const PURCHASES = [
  { card: 'approved', end: 'confirmed' },
  { card: 'answer-reset', fault: RESET_AFTER, end: 'confirmed' },
  { card: 'denied', end: 'declined' },
  { card: 'approved', end: 'refunded' },
  { card: 'request-reset', fault: RESET_BEFORE, end: 'declined' },
  { card: 'approved', voidFault: VOID_REFUSED, end: 'refunded' },
  { card: 'charged-twice', fault: RESET_AFTER, end: 'confirmed' },
];

/** Sends `count` orders and as many payments through these webs in turn, and judges what becomes of them. */
async function expectTrafficSettled(deployment, webs, count) {
  const { pied, erp, cielo, shop, released, current } = deployment;
  const [codes, purchases] = [[], []];
  await released.stock('KIT', count);
  await inParallel(count, 4, async (index) => {
    const web = webs[index % webs.length];
    const code = newCode();
    codes.push(code);
    const orderFault = ORDER_FAULTS[index % ORDER_FAULTS.length];
    if (orderFault) erp.inserts.plan(code, orderFault);
    // Some are thin, as PIED's own are, and wait for a fetch.
    if (index % 5 === 0) await web.webhook({ event: 'order.updated', data: thin(pied.put(code, PAID)) });
    else await sendOrder(web, {}, code);

    const purchase = PURCHASES[index % PURCHASES.length];
    if (purchase.fault) cielo.saleFaults.plan(purchase.card, purchase.fault);
    const payment = await web.pay(purchase.card, { items: [{ sku: 'KIT', quantity: 1 }] });
    purchases.push({ ...purchase, payment });
    if (purchase.end !== 'refunded') return;
    await web.paymentReaches(payment, 'confirmed');
    if (purchase.voidFault) cielo.voidFaults.plan(payment.requestId, purchase.voidFault);
    await refund(web, payment);
  });

  for (const code of codes) await current.orderReaches(code, 'delivered');
  for (const { payment, end } of purchases) await current.paymentReaches(payment, end);
  // A second sale is given back, and the shop is told, after a payment has its last state.
  await eventually(() =>
    expect(
      purchases.map(({ card, payment }) => ({
        card,
        sent: callsOf(cielo, 'sale', payment).length,
        standing: standingSalesOf(cielo, payment).length,
        told: lastToldOf(shop, payment),
      })),
    ).toEqual(
      purchases.map(({ card, end }) => ({ card, sent: 1, standing: Number(end === 'confirmed'), told: end })),
    ),
  );
  expect(codes.filter((code) => erp.entriesOf(code).length !== 1)).toEqual([]);
  expect(hastyVoids(cielo)).toEqual([]);
  // A refund does not put stock back.
  const declined = purchases.filter(({ end }) => end === 'declined');
  expect(await current.stock('KIT')).toMatchObject({ onHand: declined.length, reserved: 0 });
  expect([errorsOf(released, current), deployment.crashes]).toEqual([[], []]);
  return [...codes, ...purchases.map(({ payment }) => payment.id)];
}

describe.for(RELEASES)('in a deploy over release $name', (release) => {
  test('the release alone settles orders, payments and refunds on the new schema', async ({ midDeploy }) => {
    const deployment = await midDeploy(release);
    const { released, current } = deployment;
    await expectTrafficSettled(deployment, [released], 14);

    const countsOf = async (side) => {
      const { orders, payments } = await side.get('/v1/status');
      return { orders, payments };
    };
    expect(await countsOf(current)).toMatchObject(await countsOf(released));
  });

  test('released and current workers side by side double nothing and lose nothing', async ({ midDeploy }) => {
    const deployment = await midDeploy(release);
    const { released, current } = deployment;
    await current.start('worker');
    const subjects = await expectTrafficSettled(deployment, [released, current], 42);

    const tookPart = (side) =>
      side.logs('worker').some((line) => subjects.some((subject) => JSON.stringify(line).includes(subject)));
    expect([tookPart(released), tookPart(current)]).toEqual([true, true]);
  });
});
