import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { PAID } from '../../sandbox/pied/pied.ts';
import { eventually } from './eventually.ts';
import { newCode } from './fixtures.ts';
import { customerOf, repeated, wrongCharges } from './ledgers.ts';

const [SKU, ON_HAND] = ['MOD-550', 100_000];
const PAUSE = 200;

/** Paid orders, and a shop that repeats a request only until it is answered. It knows nothing of restores. */
export async function openTrade({ onTestFinished }, fleet) {
  await fleet.stock(SKU, ON_HAND);
  const [codes, payments, refunded] = [[], [], []];
  let [purchases, isOn, running] = [0, false, Promise.resolve()];

  const answerTo = (request) =>
    eventually(async () => {
      const answer = await request();
      return answer.status < 500 && answer;
    });

  async function buy(fields) {
    const number = ++purchases;
    const purchase = {
      purchaseId: `cart-${number}`,
      customer: { name: customerOf(number) },
      items: [{ sku: SKU, quantity: 1 }],
      ...fields,
    };
    const { json } = await answerTo(() => fleet.submit('approved', purchase, `key-${number}`));
    payments.push(json);
    return json;
  }

  const refund = ({ id }, amountCents) =>
    answerTo(() =>
      fleet.asShop('POST', `/v1/payments/${id}/refunds`, { amountCents }, { 'idempotency-key': 'one' }),
    );

  async function run() {
    for (const own = []; isOn; await sleep(PAUSE)) {
      codes.push(newCode());
      // Whole, since PIED would not answer a fetch for each at this pace.
      const webhook = fleet.pied.webhook.send('order.updated', fleet.pied.put(codes.at(-1), PAID));
      own.push((await Promise.all([buy(), webhook]))[0]);
      const returned = own.length % 4 === 0 && own.at(-4);
      if (returned && (await refund(returned)).status < 300) refunded.push(returned.id);
    }
  }

  async function stop() {
    isOn = false;
    await running;
  }

  onTestFinished(stop);

  async function judge() {
    const rows = await fleet.sql('select id, request_id, state, reason, accepted_at, items from payments');
    const stored = new Map(rows.map((row) => [row.id, row]));
    const inState = (wanted) => rows.filter(({ state }) => state === wanted);
    const events = [
      ...new Map(fleet.shop.received.map((call) => [call.headers['webhook-id'], call.json])).values(),
    ];
    const heard = new Map(events.map(({ data }) => [data.id, data.state]));
    const outcomes = events.filter(({ type }) => ['payment.confirmed', 'payment.declined'].includes(type));
    const sold = [...inState('confirmed'), ...inState('refunded')].flatMap(({ items }) => items);
    const { onHand, reserved } = await fleet.stock(SKU);
    const { orders, payments: inDoubt } = await fleet.get('/v1/recovery');
    const findings = {
      'orders that are not in the ERP once': codes.filter((code) => fleet.erp.entriesOf(code).length !== 1),
      'unfinished orders': await fleet.sql(
        "select code from orders where state not in ('delivered', 'dismissed')",
      ),
      'payments that are lost or have a new date': payments.filter(
        ({ id, acceptedAt }) => stored.get(id)?.accepted_at.toISOString() !== acceptedAt,
      ),
      // One whose sale had not left when the database went is declined.
      'unfinished payments': rows.filter(
        ({ state }) => !['confirmed', 'refunded', 'declined'].includes(state),
      ),
      'too many declined': inState('declined').slice(payments.length / 4),
      'lost refunds': refunded.filter((id) => stored.get(id)?.state !== 'refunded'),
      'sales sent twice': repeated(fleet.cielo.sales, (sale) => sale.merchantOrderId),
      ...wrongCharges(fleet.cielo, new Set(inState('confirmed').map((row) => row.request_id))),
      'outcomes that the shop has not heard': rows.filter(({ id, state }) => heard.get(id) !== state),
      'payments of which the shop heard two outcomes': repeated(outcomes, ({ data }) => data.id),
      'stock that does not add up':
        reserved === 0 && ON_HAND - onHand === sold.length ? [] : [onHand, reserved],
      'in doubt': [...orders.items, ...inDoubt.items],
      'open cases': await fleet.openCases(),
    };
    return Object.entries(findings).filter(([, found]) => found.length > 0);
  }

  return {
    buy,
    refund,
    stop,
    start() {
      isOn = true;
      running = run();
    },
    /** Waits for four more purchases. */
    async goesOn() {
      const count = payments.length + 4;
      await eventually(() => payments.length >= count);
    },
    /** Stops, and waits until Vigia agrees with the ERP, the acquirer and the shop, and needs nobody. */
    async endsWell() {
      await stop();
      await fleet.until(async () => {
        const wrong = await judge();
        expect(wrong, JSON.stringify(wrong).slice(0, 2000)).toEqual([]);
      });
    },
  };
}
