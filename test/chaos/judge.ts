import { countBy } from '../support/load.ts';
import { STOCK } from './traffic.ts';

const repeated = (items, keyOf) =>
  [...countBy(items, keyOf)].filter(([, count]) => count > 1).map(([key]) => key);
const nonEmpty = (findings) =>
  Object.fromEntries(Object.entries(findings).filter(([, subjects]) => subjects.length > 0));

/** What can never be put right, from the simulators' own ledgers alone. */
export function harmDone({ pied, erp, cielo }) {
  return nonEmpty({
    'orders doubled': repeated(erp.ledger, ({ code }) => code),
    'unpaid orders sent': erp.ledger
      .map(({ code }) => code)
      .filter((code) => pied.orders.get(code).payment.status !== 'received'),
    'sales sent twice': repeated(
      cielo.calls.filter(({ kind }) => kind === 'sale'),
      ({ key }) => key,
    ),
  });
}

const OVERDUE = {
  inbox: "select id from inbox where state = 'pending'",
  orders:
    "select code as id from orders where state in ('queued', 'sending', 'ambiguous') and concern is null or least(due_at, fetch_at, review_at) < now() - interval '5 s'",
  payments:
    "select id from payments where state not in ('confirmed', 'declined', 'cancelled', 'refunded') or least(due_at, review_at) < now() - interval '5 s'",
  outbox: "select id from outbox where due_at < now() - interval '5 s'",
};

/** What is not right yet: the ledgers against Vigia's record. All of it must pass once the faults have stopped. */
export async function leftUndone(cluster, told) {
  const { pied, erp, cielo, sql } = cluster;
  const subjects = new Set(
    (await sql("select subject from cases where status = 'open'")).map(({ subject }) => subject),
  );
  const delivered = await sql("select code from orders where state = 'delivered'");
  const payments = await sql('select id, state, request_id, items from payments');
  const confirmed = payments.filter(({ state }) => state === 'confirmed');
  const [known, kept, standing] = [
    new Set(payments.map(({ id }) => id)),
    new Set(confirmed.map((row) => row.request_id)),
    cielo.standing(),
  ];
  const heard = new Map(cluster.shop.received.map(({ json: { data } }) => [data.id, data.state]));
  const sold = countBy(confirmed, ({ items }) => items[0].sku);
  const overdue = await Promise.all(
    Object.entries(OVERDUE).map(async ([table, query]) => [
      `${table} unfinished or overdue`,
      (await sql(query)).map(({ id }) => id),
    ]),
  );

  return nonEmpty({
    'paid orders lost': [...pied.orders.values()]
      .filter(
        ({ code, payment }) =>
          payment.status === 'received' && erp.entriesOf(code).length === 0 && !subjects.has(code),
      )
      .map(({ code }) => code),
    'delivered and not in the ERP': delivered
      .map(({ code }) => code)
      .filter((code) => erp.entriesOf(code).length === 0),
    'wrongful charges standing': standing
      .map(({ merchantOrderId }) => merchantOrderId)
      .filter((requestId) => !kept.has(requestId)),
    'sales that may yet be charged': cielo.sales
      .filter(({ status }) => status === 0)
      .map(({ merchantOrderId }) => merchantOrderId),
    'customers charged twice': repeated(standing, ({ customer }) => customer),
    'confirmed and not charged': [...kept].filter(
      (requestId) => !cielo.salesOf(requestId).some(({ status }) => status === 2),
    ),
    'accepted payments forgotten': [...told].filter((id) => !known.has(id)),
    'outcomes that the shop has not heard': payments
      .filter(({ id, state }) => heard.get(id) !== state)
      .map(({ id }) => id),
    'stock that does not add up': (await sql('select * from stock'))
      .filter((row) => row.reserved !== 0 || row.on_hand !== STOCK[row.sku] - (sold.get(row.sku) ?? 0))
      .map(({ sku }) => sku),
    ...Object.fromEntries(overdue),
  });
}
