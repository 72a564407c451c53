import { setTimeout as sleep } from 'node:timers/promises';
import { CARDS } from '../../sandbox/cielo/cards.ts';
import { UNKNOWN_SKU } from '../../sandbox/erp.ts';
import { product } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { customerOf } from '../support/ledgers.ts';

export const STOCK = { 'MOD-550': 1_000_000, 'INV-5K': 1_000_000, 'LAST-FEW': 20 };

/** Each order and each purchase has an amount of its own, so that a mix-up shows. */
export const centsOf = (index) => 100 * (1000 + index);

/** Starts `count` stories, evenly over a time. Each gets its rolls beforehand, so that timing cannot change them. */
function spread(count, overMs, random, story) {
  return Promise.all(
    Array.from({ length: count }, async (_, index) => {
      const rolls = [random(), random(), random()];
      await sleep((index * overMs) / count);
      return story(index, rolls);
    }),
  );
}

/** `count` paid orders, and one more in ten that is never paid. Gives the code and time of each webhook that got a 200. */
export async function orderTraffic({ pied }, { count, overMs, random }) {
  const acknowledged = [];
  async function save(code, fields) {
    const askedAt = Date.now();
    if ((await pied.save(code, fields)) === 200) acknowledged.push({ code, askedAt, at: Date.now() });
  }

  await spread(count, overMs, random, async (index, [kind, repeats, wait]) => {
    const code = String(260_000_000 + index);
    if (index % 10 === 0) await save(String(270_000_000 + index));
    if (kind < 0.5) await Promise.all([save(code), sleep(2000 * wait)]);
    const finalValue = centsOf(index) / 100;
    const products = [product(kind > 0.995 ? UNKNOWN_SKU : 'INV-5K', 'Inversor', 1, finalValue)];
    const paid = { ...PAID, finalValue, products };
    await Promise.all(Array.from({ length: repeats < 0.1 ? 3 : 1 }, () => save(code, paid)));
  });
  return acknowledged;
}

/** What the shop does with each hold, in turn. */
const HOLD_PLANS = ['whole', 'part', 'cancel', 'whole', 'part', 'forget', 'whole'];

/** Some customers pay again, under a new key. Every fifth purchase is captured later. */
export async function paymentTraffic(shop, { count, overMs, random }) {
  // A sale that Velocity rejects stays unfinished for good, and the judge lets no sale end that way.
  const cards = Object.keys(CARDS).filter((card) => card !== 'velocity');
  const skus = Object.keys(STOCK);
  const { submit } = shop;

  await spread(count, overMs, random, async (index, [card, again, wait]) => {
    const plan = index % 5 === 1 && HOLD_PLANS[index % HOLD_PLANS.length];
    const usual = plan === 'part' && index % 2 === 1 ? 'lost-capture' : 'approved';
    const token = card < 0.1 ? cards[Math.floor(10 * card * cards.length)] : usual;
    const items = [{ sku: skus[index % 25 === 0 ? 2 : index % 2], quantity: 1 }];
    const purchase = {
      purchaseId: `cart-${index}`,
      amountCents: centsOf(index),
      customer: { name: customerOf(index) },
      items,
      ...(plan && { capture: 'manual' }),
    };
    async function pay(onCard, key) {
      await submit(onCard, purchase, key);
      if (plan && plan !== 'forget')
        await sleep(3000 * wait).then(() => shop.endHold(purchase.purchaseId, plan));
    }
    await pay(token, `${index}-a`);
    if (index % 12 === 0) await sleep(2000 * wait).then(() => shop.refundInParts(purchase.purchaseId));
    if (token !== 'approved' || again < 0.05)
      await sleep(8000 * wait).then(() => pay('approved', `${index}-b`));
  });
}
