import { expect } from 'vitest';
import { asFile, cielo03 } from '../../sandbox/cielo/statements.ts';
import { newCode, test } from '../support/fixtures.ts';
import { checkProof, proofOf } from '../support/proof.ts';

test('a day whose orders are in the ERP and whose sales are in the file agrees, and one with neither cannot tell', async ({
  start,
}) => {
  const fleet = await start({ at: '2026-09-17T12:00:00' });
  const code = newCode();
  await fleet.pied.pay(code);
  const { totalCents } = await fleet.orderReaches(code, 'delivered');
  await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');

  expect(await proofOf(fleet, '2026-09-17')).toMatchObject({
    orders: { verdict: 'cannot-tell', lacks: ['check'], checkedAt: null, waiting: { count: 1 } },
    payments: { verdict: 'cannot-tell', lacks: ['statement:2026-09-17'], awaitingStatement: { count: 1 } },
  });

  await fleet.upload(asFile(cielo03(fleet.cielo.sales, '2026-09-18')));
  expect(await checkProof(fleet, '2026-09-17')).toMatchObject({
    orders: {
      verdict: 'agrees',
      paid: { count: 1, cents: totalCents },
      inErp: { count: 1, cents: totalCents },
    },
    payments: {
      verdict: 'agrees',
      charged: { count: 1, cents: 129_900 },
      statement: { charged: { cents: 129_900 } },
    },
  });
});

test('a repriced sale and a refund that no file shows are differences, until a person explains them', async ({
  start,
}) => {
  const fleet = await start({ at: '2026-09-17T12:00:00' });
  const code = newCode();
  await fleet.pied.pay(code);
  await fleet.until(async () => Boolean((await fleet.order(code)).readBackAt));
  const payment = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
  const file = asFile(cielo03(fleet.cielo.sales, '2026-09-18'));
  await fleet.asShop(
    'POST',
    `/v1/payments/${payment.id}/refunds`,
    { amountCents: 42_345 },
    { 'idempotency-key': 'one' },
  );
  await fleet.until(async () => (await fleet.payment(payment)).refundedCents === 42_345);
  fleet.erp.entriesOf(code)[0].totalCents = 100;

  await fleet.upload(file);
  expect((await proofOf(fleet, '2026-09-17')).payments).toMatchObject({
    awaitingStatement: { count: 1, cents: 42_345 },
    differences: [],
  });
  await fleet.upload(asFile(cielo03([], '2026-09-19')));
  expect(await checkProof(fleet, '2026-09-17')).toMatchObject({
    orders: { verdict: 'disagrees', differences: [{ code, kind: 'total', erpCents: 100, explained: false }] },
    payments: {
      verdict: 'disagrees',
      unexplainedCents: 42_345,
      differences: [{ kind: 'refund-not-in-statement', paymentId: payment.id }],
    },
  });

  const cases = await fleet.openCases();
  expect(cases.map(({ kind }) => kind).sort()).toEqual(['order-differs', 'statement-divergence']);
  for (const { id } of cases) await fleet.post(`/v1/cases/${id}/close`);
  expect(await checkProof(fleet, '2026-09-17')).toMatchObject({
    orders: { verdict: 'explained' },
    payments: { verdict: 'explained', unexplainedCents: 0 },
  });
  expect(await fleet.openCases()).toEqual([]);
});
