import { createHash } from 'node:crypto';
import { seededRandom } from '../support/load.ts';
import { createClock } from './clock.ts';
import { createFleet } from './fleet.ts';
import { createBreakers } from './memory.ts';
import { createAcquirer, createErp, createNetwork, pick } from './outside.ts';
import { orderHarm, orderLeftUndone, paymentHarm, paymentLeftUndone } from './promises.ts';
import { planRewind } from './rewind.ts';
import { playOrder, playPayment } from './stories.ts';

const HOUR = 3_600_000;
const START = Date.parse('2026-09-18T12:00:00Z');
const TRAFFIC = 2 * HOUR;
const FAULTS = 3 * HOUR;
// Longer than the longest wait between two questions, several times over.
const CALM = 20 * HOUR;

/** Orders, and as many payments, in each seed's world. */
export const PER_SEED = 100;

class Broken extends Error {}

/**
 * Plays one world at production's timings: two hours of trade under faults, and then calm. Gives what
 * happened, with `broken` set if a promise was. `trace` hears each change of state.
 */
export async function simulate(product, seed, trace = () => {}) {
  const random = seededRandom(seed);
  const clock = createClock(START);
  const lookup = pick(() => (seed % 20) / 20, { none: 0.1, blind: 0.1, credulous: 0.05 }, 'lagging');
  const { settings } = await product.wire({
    DATABASE_URL: 'postgres://127.0.0.1/none',
    REDIS_URL: 'redis://127.0.0.1',
  });
  settings.has = { orderApi: false, erp: true, lookup: lookup !== 'none', acquirer: true };

  const counts = { steps: 0, kills: 0, freezes: 0, losses: 0, rewinds: 0 };
  const [stories, edges, digest] = [new Map(), new Set(), createHash('sha1')];
  let broken;
  const world = {
    product,
    settings,
    clock,
    random,
    counts,
    controls: new Map(),
    touched: new Set(),
    logged: new Set(),
    operatorsComeAt: START + FAULTS + 2 * HOUR,
    isCalm: () => clock.time() > START + FAULTS,
    fail(what) {
      broken ??= what;
    },
    onOrder(_, order) {
      world.touched.add(order.code);
      follow('order', order);
      const story = stories.get(order.code);
      story.failedInserts += order.steps.filter(
        ({ cause }) => cause === 'not-found' || cause === 'keeps-failing',
      ).length;
    },
    onPayment(_, payment) {
      world.touched.add(payment.requestId);
      follow('payment', payment);
      if (!['pending', 'authorizing', 'ambiguous'].includes(payment.state))
        stories.get(payment.id).decidedAt ??= clock.time();
    },
  };

  function follow(entity, { steps }) {
    for (const { subject, from, to, cause } of steps) {
      const line = `${clock.now().toISOString()} ${entity} ${subject}: ${from} -> ${to} (${cause})`;
      digest.update(line);
      trace(line);
      if (from && from !== to) edges.add(`${entity} ${from} ${to}`);
    }
  }

  const { network, beginOutage } = createNetwork(world);
  Object.assign(world, { network, breakers: createBreakers(world) });
  const [erp, acquirer] = [createErp(world, lookup), createAcquirer(world)];
  erp.isCredulous = lookup === 'credulous';
  const fleet = createFleet(world, erp.port, acquirer.port);

  function judge(key, ofOrder, ofPayment) {
    const [order, story] = [fleet.orders.rows.get(key), stories.get(key)];
    const payment = fleet.payments.rows.get(key);
    // A payment that was forgotten, and that the shop has not repeated, is left to a person.
    const harm = order
      ? ofOrder(order, erp.ledger.get(key)?.length ?? 0, story)
      : payment && ofPayment(payment, acquirer.byRequest.get(key), story);
    if (harm) world.fail(`${harm}: ${key}`);
  }

  function afterStep() {
    counts.steps++;
    for (const key of world.touched) judge(key, orderHarm, paymentHarm);
    world.touched.clear();
    if (broken) throw new Broken();
  }

  const someTime = (span) => clock.time() + Math.ceil(span * random());
  for (let index = 0; index < PER_SEED; index++) {
    clock.at(someTime(TRAFFIC), () => playOrder(world, fleet.orders, erp, stories, `order-${index}`));
    clock.at(someTime(TRAFFIC), () =>
      playPayment(world, fleet.payments, acquirer, stories, `payment-${index}`),
    );
  }
  for (let outages = Math.floor(4 * random()); outages > 0; outages--)
    clock.at(someTime(TRAFFIC), beginOutage);

  if (seed % 3 === 0) clock.at(someTime(TRAFFIC - HOUR / 2), () => planRewind(world, fleet, stories));

  // The rules draw their jitter from here.
  const mathRandom = Math.random;
  Math.random = random;
  try {
    await clock.run(START + FAULTS + CALM, afterStep);
    for (const key of stories.keys()) judge(key, orderLeftUndone, paymentLeftUndone);
  } catch (error) {
    if (!(error instanceof Broken)) world.fail(error.stack);
  } finally {
    Math.random = mathRandom;
  }

  const needPerson = [...fleet.orders.rows.values()].filter(({ concern }) => concern).length;
  return { seed, broken, edges, counts: { ...counts, needPerson }, digest: digest.digest('hex') };
}
