import { expect } from 'vitest';
import { sampleOrder } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { eventually } from '../support/eventually.ts';

// test/support/fixtures.ts has the like of some of these, but it imports the product.

export const UNAVAILABLE = { answer: { status: 503 } };

export const VOID_REFUSED = {
  answer: { status: 400, body: [{ Code: 309, Message: 'Transaction not available to void' }] },
};

export const UNPAID = { payment: { type: 'pix', status: 'pending' } };

/** A name to search for, whose words are joined by dots and a hyphen. */
export const CUSTOMER = 'J.R.Oliveira Agro-Pecuária';

let lastCode = 260_200_000;

export const newCode = () => String(++lastCode);

export const ago = (ms) => new Date(Date.now() - ms).toISOString();

/** Sends the webhook of a whole, paid order that PIED's API does not list, so no poll can make up for its loss. */
export async function sendOrder(side, fields, code = newCode()) {
  const data = { ...sampleOrder(code, new Date()), ...PAID, ...fields };
  expect((await side.webhook({ event: 'order.updated', data })).status).toBe(200);
  return code;
}

export async function deliverOrder(side, fields) {
  const code = await sendOrder(side, fields);
  await side.orderReaches(code, 'delivered');
  return code;
}

export const takePayment = async (side, fields) =>
  side.paymentReaches(await side.pay('approved', fields), 'confirmed');

/** An operator's action, which must be accepted. */
export async function act(side, path) {
  const { status, text } = await side.post(path);
  expect(status, `${path}: ${text}`).toBeOneOf([200, 202]);
}

export const refund = (side, { id }) => act(side, `/v1/payments/${id}/refund`);

/** Waits until the answer to a void of this payment is on record. */
export const voidAnswered = (side, payment) =>
  eventually(async () => (await side.payment(payment)).history.some(({ cause }) => cause === 'void'));

/** In a release's database, makes a payment's next question due now, so that only the refund's own record keeps its voids apart. */
export const askEarly = ({ sql }, { id }) =>
  sql('update payments set due_at = $2 where id = $1', id, new Date());
