import { product, selling } from '../../sandbox/pied/orders.ts';

// Records and backlogs that are far larger than usual.

/** A flood of refusals on a channel: its first five alerts have just gone, and `count` more are held. */
export async function holdAlerts(fleet, channel, count) {
  await fleet.sql(
    `with opened as (
      insert into cases (kind, subject, details, opened_at)
      select 'order-rejected', 'held-' || gen_random_uuid(), '{}', now() from generate_series(1, $2::int + 5)
      returning id, subject),
    numbered as (select *, row_number() over (order by id) <= 5 as is_sent from opened)
    insert into outbox (channel, topic, payload, created_at, due_at, sent_at)
    select $1, 'order-rejected', json_build_object('caseId', id, 'subject', subject, 'status', 'open'), now(),
      case when not is_sent then now() end, case when is_sent then now() end
    from numbered order by id`,
    channel,
    count,
  );
}

/** The fields of an order with that many items, each in this quantity. */
export const manyItems = (count, quantity) =>
  selling(
    ...Array.from({ length: count }, (_, index) => product(`P-${index}`, `Peça ${index}`, quantity, 10)),
  );

/** Delivers an order of that many items, and then changes the quantity of each in PIED. Gives its case. */
export async function changeDelivered(fleet, code, count) {
  await fleet.pied.save(code, manyItems(count, 1));
  await fleet.pied.pay(code);
  await fleet.orderReaches(code, 'delivered');
  await fleet.pied.save(code, manyItems(count, 2));
  return fleet.caseOpens('order-changed', code);
}

export const refundOf = (fleet, { id }, key, amountCents) =>
  fleet.asShop('POST', `/v1/payments/${id}/refunds`, { amountCents }, { 'idempotency-key': key });

/** How many bytes of rows, as JSON, this process's pool reads during `work`. */
export async function bytesRead({ db }, work) {
  const executor = db.getExecutor();
  const provide = executor.provideConnection;
  let bytes = 0;
  const counting = (connection) => ({
    async executeQuery(query) {
      const result = await connection.executeQuery(query);
      bytes += JSON.stringify(result.rows).length;
      return result;
    },
  });
  executor.provideConnection = (use) => provide((connection) => use(counting(connection)));
  try {
    await work();
    return bytes;
  } finally {
    executor.provideConnection = provide;
  }
}
