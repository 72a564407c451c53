import { expect } from 'vitest';
import { newCode, sharedFleet, test } from '../support/fixtures.ts';

const fleet = await sharedFleet();

test.for([
  "state = 'queued', delivered_at = null, delivered_by = null",
  "state = 'sending', delivered_at = null, delivered_by = null",
])('Postgres refuses to set %s on a delivered order', async (assignments) => {
  const code = newCode();
  await fleet.pied.pay(code);
  await fleet.orderReaches(code, 'delivered');
  await expect(fleet.sql(`update orders set ${assignments} where code = $1`, code)).rejects.toThrow(
    'may not go from delivered',
  );
});

test.for([
  ['approved', 'confirmed', "state = 'authorizing', review_at = now()"],
  ['approved', 'confirmed', "state = 'cancelled'"],
  ['denied', 'declined', "state = 'pending', card = '{}', review_at = now()"],
  ['denied', 'declined', "state = 'confirmed', confirmed_at = accepted_at"],
])('on the card "%s", Postgres refuses a %s payment %s', async ([card, state, assignments]) => {
  const { id } = await fleet.paymentReaches(await fleet.pay(card), state);
  await expect(fleet.sql(`update payments set ${assignments} where id = $1`, id)).rejects.toThrow(
    `may not go from ${state}`,
  );
});

test('Postgres refuses a refund of the sale that pays for a purchase', async () => {
  const { id } = await fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');
  const refund = `insert into refunds (payment_id, number, sale_id, amount_cents, cause, found_at, refund_by)
    select payment_id, 1, id, amount_cents, 'operator', now(), now() from sales where payment_id = $1`;
  await expect(fleet.sql(refund, id)).rejects.toThrow('kept_is_not_refunded');
});

test('Postgres refuses a second call while the first is open, and a call that is made again', async () => {
  const { id } = await fleet.paymentReaches(await fleet.pay('unfinished'), 'ambiguous');
  const second = "insert into calls (subject, kind, number, state) values ($1, 'sale', 2, 'due')";
  await expect(fleet.sql(second, id)).rejects.toThrow('one_open_call');
  const again = "update calls set state = 'out' where subject = $1";
  await expect(fleet.sql(again, id)).rejects.toThrow('may not go from asking');
});

test('Postgres refuses to queue an order that has no call to send it', async () => {
  const code = newCode();
  await fleet.webhook({ event: 'order.created', data: fleet.pied.put(code) });
  await fleet.orderReaches(code, 'captured');
  const queue =
    "update orders set state = 'queued', due_since = now(), revision = revision + 1 where code = $1";
  await expect(fleet.sql(queue, code)).rejects.toThrow('unsettled_has_call');
});
