import { setTimeout as sleep } from 'node:timers/promises';
import { voidedOf } from '../../sandbox/cielo/ledger.ts';
import { eventually } from '../support/eventually.ts';

const PART = 1000;

// How long the shop repeats a request after the last fault is dealt. Until then, there may be nobody to answer it.
const PATIENCE = 120_000;

const UNDECIDED = ['pending', 'authorizing', 'ambiguous'];
const OFF = ['declined', 'escalated', 'cancelled', 'refunding', 'refunded'];

/** Whether a request was under way in a gap. A frozen web may answer long after what it wrote was forgotten. */
export const isInGap = (gaps, { askedAt, at }) => gaps.some(({ from, to }) => from <= at && askedAt <= to);

/** Waits as a refusal asks, and then fails this try. */
async function waitThenFail({ status, headers, json }, what) {
  await sleep(1000 * (headers.get('retry-after') ?? 1));
  throw new Error(`${what} still gets ${status}: ${json.detail}`);
}

/**
 * A shop that does as its guide says, except that it repeats at once after no answer.
 * `told` has each payment that it was told of, by id, and `refunds` each refund. `gaps` are those that no journal covers:
 * after any other, it repeats nothing.
 */
export function createShop(cluster, { gaps, lastFaultAt }) {
  const told = new Map();
  const latest = new Map();
  const refunds = [];
  const repeats = [];
  // Giving up must not end the run before the judge has looked for harm.
  const gaveUpOn = [];
  const keepTrying = (attempt) =>
    eventually(attempt, PATIENCE + Math.max(0, lastFaultAt - Date.now())).catch(({ message }) =>
      gaveUpOn.push(message),
    );
  const heard = (id, ...states) =>
    cluster.shop.received.some(({ json: { data } }) => data.id === id && states.includes(data.state));

  /** Repeats a purchase's payment if Postgres has forgotten it and it was not off. Gives the refusal, if that must be tried again. */
  async function recover(purchaseId) {
    const known = latest.get(purchaseId);
    if (!known || !isInGap(gaps, known) || heard(known.id, ...OFF)) return;
    const askedAt = Date.now();
    let answer = await cluster.asShop('GET', `/v1/payments/${known.id}`);
    if (answer.status === 404) {
      if (heard(known.id, ...OFF)) return;
      answer = await cluster.submit(...known.sent);
      if (answer.status === 202) repeats.push(known.id);
      if (answer.json.items) await cluster.stock(answer.json.items[0].sku, 100);
    }
    if (answer.status >= 300) return answer;
    Object.assign(known, { askedAt, at: Date.now() });
  }

  /** With no answer, it sends the payment again under the same key. */
  const submit = (token, purchase, key) =>
    keepTrying(async () => {
      const refusal = await recover(purchase.purchaseId);
      if (refusal) await waitThenFail(refusal, `the earlier payment of ${purchase.purchaseId}`);
      const askedAt = Date.now();
      const answer = await cluster.submit(token, purchase, key);
      const { status, json } = answer;
      if (status < 300) {
        told.set(json.id, { ...json, askedAt, at: Date.now() });
        latest.set(purchase.purchaseId, {
          id: json.id,
          sent: [token, purchase, key],
          askedAt,
          at: Date.now(),
        });
      }
      if (status >= 500) await waitThenFail(answer, purchase.purchaseId);
    });

  // How much of each request id's sale it has asked to have given back.
  const asked = new Map();

  /** Two parts of equal size, each sent twice. A payment that is not confirmed refuses them. */
  async function refundInParts(purchaseId) {
    const payment = told.get(latest.get(purchaseId)?.id);
    for (const key of payment ? ['first', 'second', 'first', 'second'] : []) {
      asked.set(payment.requestId, key === 'first' ? (asked.get(payment.requestId) ?? PART) : 2 * PART);
      await keepTrying(async () => {
        const askedAt = Date.now();
        const answer = await cluster.asShop(
          'POST',
          `/v1/payments/${payment.id}/refunds`,
          { amountCents: PART },
          { 'idempotency-key': key },
        );
        if (answer.status < 300) refunds.push({ id: payment.id, key, askedAt, at: Date.now() });
        if (answer.status >= 500) await waitThenFail(answer, `a refund of ${purchaseId}`);
      });
    }
  }

  // What it has asked to capture of each request id's hold, and each capture that it was told is accepted.
  const [askedToCapture, captures] = [new Map(), []];

  /** Once the payment is authorized, captures it `whole` or in `part`, or else cancels it. */
  async function endHold(purchaseId, plan) {
    const payment = told.get(latest.get(purchaseId)?.id);
    if (!payment) return;
    const { id, requestId } = payment;
    const amountCents = payment.amountCents - (plan === 'part' ? 3 * PART : 0);
    const [action, body] = plan === 'cancel' ? ['cancel', {}] : ['capture', { amountCents }];
    await keepTrying(async () => {
      const seen = await cluster.asShop('GET', `/v1/payments/${id}`, undefined, { prefer: 'wait=2' });
      if (seen.status >= 500 || UNDECIDED.includes(seen.json.state)) await waitThenFail(seen, purchaseId);
      if (body.amountCents) askedToCapture.set(requestId, amountCents);
      const askedAt = Date.now();
      const answer = await cluster.asShop('POST', `/v1/payments/${id}/${action}`, body, {
        'idempotency-key': 'ship',
      });
      if (answer.status < 300 && body.amountCents) captures.push({ id, askedAt, at: Date.now() });
      if (answer.status >= 500) await waitThenFail(answer, `the hold of ${purchaseId}`);
    });
  }

  return {
    asked,
    askedToCapture,
    captures,
    endHold,
    gaveUpOn,
    refundInParts,
    refunds,
    repeats,
    told,
    submit,
    heard,
    async recoverAll() {
      for (const purchaseId of latest.keys()) await recover(purchaseId);
    },
    /** Of a forgotten payment: whether it is rightly not repeated. The shop may never have been told of it. */
    isWrittenOff: (id) =>
      !told.has(id) ||
      (isInGap(gaps, told.get(id)) &&
        !heard(id, 'confirmed') &&
        (heard(id, ...OFF) || latest.get(told.get(id).purchaseId).id !== id)),
  };
}

/** An operator who follows the backup page: they look in the ERP, and ask the shop. */
export async function settleDoubts(cluster, shop) {
  const { orders, payments } = await cluster.get('/v1/recovery');
  for (const { code, version } of orders.items.filter(({ state }) => state === 'escalated')) {
    const action = cluster.erp.entriesOf(code).length > 0 ? 'mark-entered' : 'enqueue';
    await cluster.post(`/v1/orders/${code}/${action}`, { reason: 'after the restore', version });
  }
  for (const { id } of payments.items.filter(({ isCharged }) => isCharged))
    await cluster.post(`/v1/payments/${id}/${shop.heard(id, 'confirmed') ? 'confirm' : 'refund'}`);
  await shop.recoverAll();
}

/**
 * Vigia knows nothing of a forgotten payment that the shop does not repeat, so only the acquirer's statement shows its
 * charge. For each, an operator asks the shop, and refunds it in the portal. Gives how many.
 */
export async function refundForgottenCharges({ cielo, sql }, shop) {
  const known = new Set((await sql('select id from payments')).map(({ id }) => id));
  const charges = [...shop.told.values()]
    .filter(({ id }) => !known.has(id) && shop.isWrittenOff(id))
    .flatMap(({ requestId }) => cielo.salesOf(requestId))
    .filter(({ status }) => status === 1 || status === 2);
  for (const sale of charges) sale.status = 10;
  return charges.length;
}

const NEXT_WAITING = `
  select version, sale_id, refunds.amount_cents::int + (
      select coalesce(sum(amount_cents), 0)::int from refunds ended
      where ended.sale_id = refunds.sale_id and refunded_at is not null and cause <> 'acquirer') as voided_if_made
  from refunds join payments on payments.id = payment_id
  where payment_id = $1 and help is not null and is_partial and number = (
    select min(number) from refunds where payment_id = $1 and refunded_at is null and dropped_at is null)`;

/**
 * For each refund that waits for a person, an operator looks in the acquirer's portal. Like the console, they send
 * the version that they saw, or the void of one refund would pass for that of the next.
 */
export async function settleRefunds(cluster) {
  const payments = await cluster.sql('select distinct payment_id as id from refunds where help is not null');
  for (const { id } of payments) {
    const [refund] = await cluster.sql(NEXT_WAITING, id);
    if (!refund) continue;
    const { voids, chargedBack } = cluster.cielo.byId(refund.sale_id);
    const wasMade = voidedOf(voids) >= refund.voided_if_made;
    const otherwise = chargedBack ? 'drop-refund' : 'retry-refund';
    await cluster.post(`/v1/payments/${id}/${wasMade ? 'mark-refunded' : otherwise}`, {
      reason: 'as the portal shows',
      version: refund.version,
    });
  }
}
