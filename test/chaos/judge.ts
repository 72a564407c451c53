import { voidedOf } from '../../sandbox/cielo/ledger.ts';
import { UNKNOWN_SKU } from '../../sandbox/erp.ts';
import { numberOf, repeated, wrongCharges } from '../support/ledgers.ts';
import { countBy } from '../support/load.ts';
import { isInGap } from './people.ts';
import { centsOf, STOCK } from './traffic.ts';

const isPaid = ({ payment }) => payment.status === 'received';
const nonEmpty = (findings) =>
  Object.fromEntries(Object.entries(findings).filter(([, subjects]) => subjects.length > 0));

/** A sale that the acquirer dropped, in a gap that no journal covers. No record anywhere has it, so its repeat is sent. */
function leftNoTrace(cielo, { key, at }, uncovered) {
  const isIn = (time) => isInGap(uncovered, { askedAt: time, at: time });
  return isIn(at) && !cielo.salesOf(key).some((sale) => isIn(sale.at));
}

/** What can never be put right, from the simulators' ledgers and the processes' exits, not Vigia's record. */
export function harmDone(
  { pied, erp, cielo, shop, crashes },
  { shop: { asked, askedToCapture }, uncovered },
) {
  return nonEmpty({
    'processes that ended by themselves': crashes,
    'orders doubled': repeated(erp.ledger, ({ code }) => code),
    'unpaid orders sent': erp.ledger.map(({ code }) => code).filter((code) => !isPaid(pied.orders.get(code))),
    'orders sent with a wrong amount': erp.ledger
      .filter(({ code, body }) => body.totalCents !== 100 * pied.orders.get(code).finalValue)
      .map(({ code }) => code),
    'sales of a wrong amount': cielo.sales
      .filter(({ customer, amount, authorized = amount }) => authorized !== centsOf(numberOf(customer)))
      .map(({ merchantOrderId }) => merchantOrderId),
    'captures of what nobody asked for': cielo.sales
      .filter(
        ({ capturedAt, merchantOrderId, amount }) =>
          capturedAt && amount !== askedToCapture.get(merchantOrderId),
      )
      .map(({ merchantOrderId }) => merchantOrderId),
    // Cielo refuses the second, and Vigia must not rely on that.
    'sales captured twice': cielo.calls
      .filter(({ kind, saleId, at }) => kind === 'capture' && at > cielo.byId(saleId).capturedAt)
      .map(({ key }) => key),
    'more given back than was asked': cielo.sales
      .filter(({ merchantOrderId, voids }) => voidedOf(voids) > (asked.get(merchantOrderId) ?? 0))
      .map(({ merchantOrderId }) => merchantOrderId),
    'good sales voided': shop.received
      .filter(({ json }) => json.type === 'payment.confirmed')
      .map(({ json }) => json.data.requestId)
      .filter((requestId) => !cielo.salesOf(requestId).some(({ status }) => status === 2)),
    'sales sent twice': repeated(
      cielo.calls.filter((call) => call.kind === 'sale' && !leftNoTrace(cielo, call, uncovered)),
      ({ key }) => key,
    ),
  });
}

const OVERDUE = {
  inbox: "select id from inbox where state = 'pending'",
  orders:
    "select code as id from orders where state in ('queued', 'sending', 'ambiguous') and open_case is null or least(fetch_at, review_at) < now() - interval '5 s'",
  payments:
    "select id from payments where state not in ('confirmed', 'declined', 'cancelled', 'refunded') or review_at < now() - interval '5 s'",
  calls: "select concat_ws(' ', kind, subject) as id from calls where due_at < now() - interval '5 s'",
  outbox:
    "select concat_ws(' ', channel, topic, 'due at', due_at) as id from outbox where due_at < now() - interval '5 s' order by due_at",
};

/** What is not right yet: the ledgers against Vigia's record. All of it must pass once the faults have stopped. */
export async function leftUndone(cluster, { shop, acknowledged, wiped, gaps, uncovered }) {
  const idsOf = async (query) => (await cluster.sql(query)).map(({ id }) => id);
  const alerted = new Set(cluster.alerts.received.map(({ json }) => json.kind));
  const findings = {
    'acknowledged webhooks lost': await lostWebhooks(
      cluster,
      acknowledged.filter((span) => !isInGap(gaps, span)),
      wiped,
    ),
    ...(await judgeOrders(cluster)),
    ...(await judgePayments(cluster, shop, uncovered.length > 0)),
    ...(await judgeRefunds(cluster)),
    ...(await judgeCaptures(cluster, shop, uncovered)),
    ...(await judgeRewinds(cluster, shop, uncovered)),
    'payments kept waiting past their deadline': await idsOf(KEPT_WAITING),
    'kinds of case with no alert': (
      await idsOf("select distinct kind as id from cases where status = 'open'")
    ).filter((kind) => !alerted.has(kind)),
  };
  for (const [table, query] of Object.entries(OVERDUE))
    findings[`${table} unfinished or overdue`] = await idsOf(query);
  return nonEmpty(findings);
}

// The margin is for a deadline that falls while Postgres or the scheduler is down.
const KEPT_WAITING = `select distinct payments.id from payments join history on subject = payments.id::text
  where confirmed_at >= resolve_by and not exists (
      select from history where subject = payments.id::text and (cause in ('database-rewound', 'kept') or to_state = 'authorized'))
    or from_state in ('pending', 'authorizing', 'ambiguous') and at > resolve_by + interval '20 s'`;

async function lostWebhooks({ sql }, acknowledged, wiped) {
  const stored = await sql("select id, body from inbox where source = 'webhook'");
  const bodies = new Map([
    ...wiped.map(({ id, base64 }) => [id, Buffer.from(base64, 'base64')]),
    ...stored.map(({ id, body }) => [id, body]),
  ]);
  const kept = countBy(bodies.values(), (body) => JSON.parse(body).data.code);
  return [...countBy(acknowledged, ({ code }) => code)]
    .filter(([code, count]) => (kept.get(code) ?? 0) < count)
    .map(([code]) => code);
}

async function judgeOrders({ pied, erp, sql }) {
  const cases = await sql("select kind, subject from cases where status = 'open'");
  const hasCase = (kind, code) => cases.some((open) => open.kind === kind && open.subject === code);
  // A case excuses an order only if the ERP had cause to refuse it, or an insert's outcome cannot be known.
  const isExcused = ({ code, products }) =>
    hasCase('order-escalated', code) ||
    (hasCase('order-rejected', code) && products[0].productCode === UNKNOWN_SKU);
  const paid = [...pied.orders.values()].filter(isPaid);
  const missing = paid.filter(({ code }) => erp.entriesOf(code).length === 0);
  const codesOf = (orders) => orders.map(({ code }) => code);
  return {
    'paid orders lost': codesOf(missing.filter((order) => !isExcused(order))),
    'over a tenth of the orders undelivered': missing.length > paid.length / 10 ? codesOf(missing) : [],
    'called missing, and in the ERP': cases
      .filter(({ kind }) => kind === 'order-missing' || kind === 'lookup-untrusted')
      .map(({ subject }) => subject),
    'delivered and not in the ERP': codesOf(
      await sql("select code from orders where state = 'delivered'"),
    ).filter((code) => erp.entriesOf(code).length === 0),
  };
}

/** One payment for each way of not being confirmed, the commonest first. */
function otherEnds(payments) {
  const endOf = ({ state, reason }) => `${state} (${reason})`;
  const others = payments.filter(({ state }) => state !== 'confirmed');
  return [...countBy(others, endOf)]
    .toSorted(([, a], [, b]) => b - a)
    .map(([end, count]) => `payment ${others.find((row) => endOf(row) === end).id}, one of ${count} ${end}`);
}

async function judgePayments({ cielo, shop, sql }, { told, isWrittenOff }, hasLostStock) {
  const payments = await sql('select id, state, reason, request_id, items from payments');
  const confirmed = payments.filter(({ state }) => state === 'confirmed');
  const heard = new Map(shop.received.map(({ json: { data } }) => [data.id, data.state]));
  const sold = countBy(confirmed, ({ items }) => items[0].sku);
  const known = new Set(payments.map(({ id }) => id));
  return {
    ...wrongCharges(cielo, new Set(confirmed.map((row) => row.request_id))),
    // Declining everything would charge nobody wrongly.
    'under half of the payments confirmed': confirmed.length < payments.length / 2 ? otherEnds(payments) : [],
    'sales that may yet be charged': cielo.sales
      .filter(({ status }) => status === 0)
      .map(({ merchantOrderId }) => merchantOrderId),
    'accepted payments forgotten': [...told.keys()].filter((id) => !known.has(id) && !isWrittenOff(id)),
    'outcomes that the shop has not heard': payments
      .filter(({ id, state }) => heard.get(id) !== state)
      .map(({ id }) => id),
    'stock that does not add up': (await sql('select * from stock'))
      .filter(
        (row) =>
          row.reserved !== 0 || (!hasLostStock && row.on_hand !== STOCK[row.sku] - (sold.get(row.sku) ?? 0)),
      )
      .map(({ sku }) => sku),
  };
}

async function judgeCaptures({ cielo, sql }, { captures }, uncovered) {
  const payments = await sql(`
    select payments.id, request_id, state, capture_key, confirmed_at, sales.id as sale_id, sales.amount_cents::int as cents
    from payments left join sales on payment_id = payments.id and kept and state = 'confirmed' where capture_by is not null`);
  const isMade = ({ id }) => payments.some((row) => row.id === id && row.capture_key && row.confirmed_at);
  const cancelled = payments.filter(({ state }) => state === 'cancelled').map((row) => row.request_id);
  const foundByAsking = await sql("select from history where from_state = 'capturing' and cause = 'found'");
  const lost = cielo.sales.filter(({ token, capturedAt }) => token === 'lost-capture' && capturedAt);
  return {
    // Any other hold that stands is a charge with no purchase.
    'cards left with a hold': cancelled.filter((requestId) =>
      cielo.salesOf(requestId).some(({ status }) => status === 1),
    ),
    'captures recorded wrongly': payments
      .filter((row) => row.sale_id && row.cents !== cielo.byId(row.sale_id).amount)
      .map(({ id }) => id),
    'accepted captures not made': captures
      .filter((capture) => !isMade(capture) && !uncovered.some(({ to }) => capture.askedAt <= to))
      .map(({ id }) => id),
    // A run that never reached this would show little of captures.
    'no lost capture settled by asking':
      payments.length >= 20 && foundByAsking.length === 0 ? [`${lost.length} were lost`] : [],
  };
}

async function judgeRefunds({ cielo, sql }) {
  const sales = await sql(`
    select sale_id, coalesce(sum(amount_cents) filter (where refunded_at is not null), 0)::int as ended, bool_or(refunded_at is null and dropped_at is null) as is_owed
    from refunds where is_partial group by 1`);
  const idsOf = (holds) => sales.filter(holds).map((sale) => sale.sale_id);
  return {
    'partial refunds unfinished': idsOf((sale) => sale.is_owed),
    'partial refunds recorded wrongly': idsOf(
      (sale) => sale.ended !== voidedOf(cielo.byId(sale.sale_id).voids),
    ),
  };
}

/** Outside the gaps that no journal covers, nothing that the shop was told may be lost. With none, nobody has anything to do. */
async function judgeRewinds({ sql }, { told, refunds }, uncovered) {
  const idsOf = async (query) => (await sql(query)).map(({ id }) => id);
  const stored = new Set(await idsOf("select payment_id || ' ' || key as id from refunds"));
  const forgotten = refunds.filter(
    (refund) => !stored.has(`${refund.id} ${refund.key}`) && !isInGap(uncovered, refund),
  );
  const findings = { 'accepted refunds forgotten': forgotten.map(({ id }) => id) };
  if (uncovered.length > 0) return findings;
  return {
    ...findings,
    'payments with a new date': (await sql('select id, accepted_at from payments'))
      .filter(({ id, accepted_at }) => told.has(id) && told.get(id).acceptedAt !== accepted_at.toISOString())
      .map(({ id }) => id),
    'rewinds that the journal did not cover': await idsOf('select id from rewinds where not is_covered'),
    'put in doubt by a rewind': await idsOf(
      "select subject as id from history where cause = 'database-rewound'",
    ),
    'cases of a rewind that did not close': await idsOf(
      "select id from cases where kind = 'database-rewound' and status = 'open'",
    ),
  };
}
