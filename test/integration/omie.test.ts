import { expect } from 'vitest';
import { UNKNOWN_SKU } from '../../sandbox/erp.ts';
import { RESET_AFTER } from '../../sandbox/faults.ts';
import { product } from '../../sandbox/pied/orders.ts';
import { startOmie } from '../contract/erps/omie-server.ts';
import { newCode, test } from '../support/fixtures.ts';

test("the example for Omie delivers an order, finds a lost answer by asking, and gives a refusal in Omie's words", async ({
  start,
  onTestFinished,
}) => {
  const omie = await startOmie();
  onTestFinished(omie.stop);
  const fleet = await start({ env: omie.settings });
  const [plain, lost, refused] = [newCode(), newCode(), newCode()];

  await fleet.pied.pay(plain, { notes: 'Entregar de manhã' });
  await fleet.orderReaches(plain, 'delivered');
  expect(omie.entriesOf(plain)).toMatchObject([
    { body: { totalCents: 1_090_050, notes: 'Entregar de manhã' } },
  ]);

  omie.inserts.plan(lost, RESET_AFTER);
  await fleet.pied.pay(lost);
  await fleet.orderReaches(lost, 'ambiguous');
  // Vigia looked for this code just before the insert, and Omie answers the same lookup once a minute.
  omie.letAMinutePass();
  await fleet.orderReaches(lost, 'delivered');
  expect((await fleet.statesOf(lost)).slice(2, 5)).toEqual(['sending', 'ambiguous', 'delivered']);
  expect(omie.entriesOf(lost)).toHaveLength(1);

  await fleet.pied.pay(refused, { products: [product(UNKNOWN_SKU, 'Inversor', 1, 100)], finalValue: 350.5 });
  const order = JSON.stringify(await fleet.orderReaches(refused, 'rejected'));
  expect(order).toContain(`Produto não cadastrado [${UNKNOWN_SKU}]`);
  for (const secret of omie.secrets) expect(order + fleet.logs()).not.toContain(secret);
});
