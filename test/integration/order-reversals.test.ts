import { describe, expect, test } from 'vitest';
import { UNKNOWN_SKU } from '../../sandbox/erp.ts';
import { RESET_BEFORE } from '../../sandbox/faults.ts';
import { product } from '../../sandbox/pied/orders.ts';
import { newCode, sharedFleet, times, updated } from '../support/fixtures.ts';
import { buttonOn } from '../support/forms.ts';

const fleet = await sharedFleet({ env: { ORDER_STUCK_AFTER: '10m' } });
const { pied, erp } = fleet;

const textOf = async (path) => (await fleet.request('GET', path)).text;
const press = async (code, action, fields) =>
  (await buttonOn(fleet, `/console/orders/${code}`, `/console/orders/${code}/${action}`, fields))();

async function reverse(code, fields) {
  await fleet.webhook(updated(pied.put(code, fields)));
  await fleet.until(async () => !(await fleet.order(code)).gate.due);
}

async function refused() {
  const code = newCode();
  await pied.pay(code, { products: [product(UNKNOWN_SKU, 'Fora de linha', 1, 10_650)] });
  await fleet.caseOpens('order-rejected', code);
  return code;
}

describe.for([
  ['unpaid', { payment: { type: 'pix', status: 'refunded' } }, /no longer paid/i],
  ['removed', { removed: true }, /removed or cancelled/i],
])('an order that PIED has since shown as %s', ([reversal, fields, words]) => {
  test('shows that wherever it shows, and its case no longer advises sending it', async () => {
    const code = await refused();
    await reverse(code, fields);
    const [found, ...others] = await fleet.openCases(code);
    expect([found, ...others]).toMatchObject([
      { kind: 'order-rejected', happened: expect.stringMatching(words) },
    ]);
    expect(found.toDo).not.toMatch(/enqueue/i);

    for (const path of [`/console/orders/${code}`, `/console/orders?q=${code}`, `/v1/orders.csv?q=${code}`])
      expect(await textOf(path), path).toMatch(words);
    expect([await fleet.order(code), ...(await fleet.get(`/v1/orders?q=${code}`)).items]).toMatchObject([
      { reversal },
      { reversal },
    ]);
  });

  test('is sent from the console only with a confirmation that names that', async () => {
    const code = newCode();
    await pied.pay(code, { orderCreated: '2020-01-01T12:00:00Z' });
    await fleet.caseOpens('order-stranded', code);
    await fleet.post(`/v1/orders/${code}/dismiss`);
    await fleet.webhook(updated(pied.put(code, fields)));
    await fleet.until(async () => (await fleet.order(code)).gate.why === reversal);
    const [, label] = /<label[^>]*><input[^>]*name="confirmed"[^>]*>(.*?)<\/label>/.exec(
      await textOf(`/console/orders/${code}`),
    );
    expect(label).toMatch(words);

    expect(await press(code, 'enqueue')).toMatchObject({
      status: 409,
      text: expect.stringContaining('Nothing was sent'),
    });
    expect((await fleet.order(code)).state).toBe('dismissed');

    await press(code, 'enqueue', { confirmed: 'on' });
    await fleet.orderReaches(code, 'delivered');
    expect(erp.entriesOf(code)).toHaveLength(1);
  });

  test('is resent from the console only with that confirmation', async () => {
    const code = newCode();
    await pied.pay(code);
    await fleet.until(async () => Boolean((await fleet.order(code)).readBackAt));
    await reverse(code, fields);
    erp.entriesOf(code).pop();
    expect((await press(code, 'resend')).status).toBe(409);
    await press(code, 'resend', { confirmed: 'on' });
    await fleet.until(() => fleet.insertsOf(code).length === 2);
  });

  test("is not sent by the console's action on many orders", async () => {
    const code = await refused();
    await reverse(code, fields);
    const body = new URLSearchParams({
      reason: 'a test',
      order: `${(await fleet.order(code)).version}:${code}`,
    });
    const { headers } = await fleet.request('POST', '/console/bulk/enqueue', {
      body: body.toString(),
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
    });
    expect(await textOf(headers.get('location'))).toContain('Nothing was sent');
    expect((await fleet.order(code)).state).toBe('rejected');
  });
});

test('an order that was never paid also takes a confirmation, and a paid one takes none', async () => {
  const [unpaid, paid] = [newCode(), await refused()];
  await pied.save(unpaid);
  await fleet.orderReaches(unpaid, 'captured');
  expect([(await press(unpaid, 'enqueue')).status, (await press(paid, 'enqueue')).status]).toEqual([
    409, 303,
  ]);
  expect([await fleet.order(unpaid), await fleet.order(paid)]).toMatchObject([
    { reversal: null },
    { reversal: null },
  ]);
});

test("a reversal keeps the reason for the order's case", async () => {
  const code = newCode();
  erp.inserts.plan(code, ...times(3, () => RESET_BEFORE));
  await pied.pay(code);
  const { happened } = await fleet.caseOpens('order-escalated', code);
  await reverse(code, { removed: true });
  const [found] = await fleet.openCases(code);
  expect([happened, found.happened]).toEqual([
    expect.stringContaining('three times'),
    expect.stringMatching(/three times.*removed or cancelled/),
  ]);
});
