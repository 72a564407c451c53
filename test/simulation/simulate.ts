import { createHash } from 'node:crypto';
import { seededRandom } from '../support/load.ts';
import { createClock } from './clock.ts';
import { createFleet } from './fleet.ts';
import { knownFailureOf } from './known-failures.ts';
import { createBreakers } from './memory.ts';
import { createAcquirer, createErp, createNetwork, pick } from './outside.ts';
import { orderHarm, orderLeftUndone, paymentHarm, paymentLeftUndone } from './promises.ts';
import { planRewind } from './rewind.ts';
import { playOrder, playPayment } from './stories.ts';
import { createWeb, hasLiveRival, isLive } from './web.ts';

const HOUR = 3_600_000;
const START = Date.parse('2026-09-18T12:00:00Z');
const TRAFFIC = 2 * HOUR;
const FAULTS = 3 * HOUR;
// Longer than the longest wait between two questions, several times over.
const CALM = 20 * HOUR;

/** Orders, and as many payments, in each seed's world. */
export const PER_SEED = 100;

/** The seeds that the tests play: thirty of every kind, and then only worlds with a rewind, whose branches are the rarest. */
export const FIRST_SEEDS = Array.from({ length: 30 }, (_, index) => index + 1);
export const FURTHER_SEEDS = Array.from({ length: 60 }, (_, index) => 33 + 3 * index);

class Broken extends Error {}

/**
 * Plays one world at production's timings: two hours of trade under faults, and then calm. Gives what
 * happened, with `broken` set if a promise was, `known` listing the known failures that it met, and `edges` the
 * changes of state and the rare branches that it reached. `trace` hears each change of state.
 */
export async function simulate(product, seed, trace = () => {}) {
  const random = seededRandom(seed);
  const clock = createClock(START);
  const lookup = pick(() => (seed % 20) / 20, { none: 0.1, blind: 0.1, credulous: 0.05 }, 'lagging');
  const hasRewind = seed % 3 === 0;
  const { settings } = await product.wire({
    DATABASE_URL: 'postgres://127.0.0.1/none',
    REDIS_URL: 'redis://127.0.0.1',
  });
  settings.has = { orderApi: false, erp: true, lookup: lookup !== 'none', acquirer: true };

  const counts = { steps: 0, kills: 0, freezes: 0, losses: 0, rewinds: 0 };
  const [stories, edges, digest] = [new Map(), new Set(), createHash('sha1')];
  const known = new Map();
  let broken;
  const world = {
    product,
    settings,
    clock,
    random,
    counts,
    controls: new Map(),
    touched: new Set(),
    logged: [],
    forgottenSales: new Map(),
    reach: (branch) => edges.add(branch),
    operatorsComeAt: START + FAULTS + 2 * HOUR,
    isCalm: () => clock.time() > START + FAULTS,
    fail(what) {
      broken ??= what;
    },
    onOrder(_, order) {
      world.touched.add(order.code);
      follow('order', order.code, order);
      const story = stories.get(order.code);
      story.failedInserts += order.steps.filter(
        ({ cause }) => cause === 'not-found' || cause === 'keeps-failing',
      ).length;
    },
    onPayment(before, payment) {
      const story = stories.get(payment.requestId);
      world.touched.add(payment.requestId);
      follow('payment', story.name, payment);
      if (!['pending', 'authorizing', 'ambiguous'].includes(payment.state)) story.decidedAt ??= clock.time();
      if (story.repeat && payment.state === 'confirmed' && payment.call.id === null)
        world.reach(`${story.repeat} adopts its sale`);
      const becomesLive = isLive(payment) && (payment.steps.length === 0 || !isLive(before));
      if (becomesLive && hasLiveRival(fleet.payments, payment))
        world.fail(`a purchase has two live payments: ${story.name}`);
    },
  };

  function follow(entity, name, { steps }) {
    for (const { from, to, cause } of steps) {
      const line = `${clock.now().toISOString()} ${entity} ${name}: ${from} -> ${to} (${cause})`;
      digest.update(line);
      trace(line);
      if (from && from !== to) edges.add(`${entity} ${from} ${to}`);
    }
  }

  const { network, beginOutage } = createNetwork(world);
  Object.assign(world, { network, beginOutage, breakers: createBreakers(world) });
  const [erp, acquirer] = [createErp(world, lookup), createAcquirer(world, hasRewind)];
  erp.isCredulous = lookup === 'credulous';
  const fleet = createFleet(world, erp.port, acquirer.port);
  const shop = { post: createWeb(world, fleet.payments, acquirer.port), payments: fleet.payments, acquirer };

  function judge(key, ofOrder, ofPayment) {
    const [order, story] = [fleet.orders.rows.get(key), stories.get(key)];
    if (order) {
      for (const harm of ofOrder(order, erp.ledger.get(key)?.length ?? 0, story))
        world.fail(`${harm}: ${key}`);
      return;
    }
    const [payment, ledger] = [fleet.payments.rows.get(story.id), acquirer.ledgerOf(key)];
    for (const harm of ofPayment(payment, ledger, story)) {
      const name = knownFailureOf({ harm, payment, ledger, story, settings, judge: ofPayment });
      if (name) known.set(`${harm}: ${key}`, { name, harm, subject: story.name });
      else world.fail(`${harm}: ${story.name}`);
    }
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
    clock.at(someTime(TRAFFIC), () => playPayment(world, shop, stories, `payment-${index}`));
  }
  for (let outages = Math.floor(4 * random()); outages > 0; outages--)
    clock.at(someTime(TRAFFIC), beginOutage);

  if (hasRewind)
    clock.at(someTime(TRAFFIC - HOUR / 2), () => planRewind(world, fleet, stories, seed % 2 === 0));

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

  const needPerson = [...fleet.orders.rows.values()].filter(({ openCase }) => openCase).length;
  return {
    seed,
    broken,
    known: [...known.values()],
    edges,
    counts: { ...counts, needPerson },
    digest: digest.digest('hex'),
  };
}
