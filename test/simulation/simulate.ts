import { createHash } from 'node:crypto';
import { seededRandom } from '../support/load.ts';
import { createClock } from './clock.ts';
import { COSTS, costOf } from './costs.ts';
import { createFleet } from './fleet.ts';
import { createJournal } from './journal.ts';
import { createBreakers } from './memory.ts';
import { createAcquirer, createErp, createNetwork, pick } from './outside.ts';
import {
  orderBurden,
  orderHarm,
  orderLeftUndone,
  paymentBurden,
  paymentHarm,
  paymentLeftUndone,
  shopLeftUntold,
  stockHarm,
} from './promises.ts';
import { createRecovery } from './recovery.ts';
import { ambush, planRewind } from './rewind.ts';
import { countStock, playOrder, playPayment, SKUS } from './stories.ts';
import { createWeb, hasLiveRival, isLive } from './web.ts';

const HOUR = 3_600_000;
const START = Date.parse('2026-09-18T12:00:00Z');
const TRAFFIC = 2 * HOUR;
const FAULTS = 3 * HOUR;
// Longer than the longest wait between two questions, several times over.
const CALM = 20 * HOUR;

/** Orders, and as many payments, in each seed's world. */
export const PER_SEED = 100;

/** In every third world the database goes back: three times with Redis intact, or else once, and Redis is lost with it. */
export function kindOf(seed) {
  if (seed % 3 !== 0) return 'no-rewind';
  return seed % 2 === 0 ? 'redis-intact' : 'redis-lost';
}

/** In the worlds whose seed ends in 60 to 89, the shop captures half of its payments later. In the others it never does. */
const capturesLater = (seed) => seed % 100 >= 60 && seed % 100 < 90;

/** So many seeds from the first on, of those kinds of world. */
export function seedsFrom(first, count, ...kinds) {
  const seeds = [];
  for (let seed = first; seeds.length < count; seed++) if (kinds.includes(kindOf(seed))) seeds.push(seed);
  return seeds;
}

class Broken extends Error {}

/**
 * Plays one world at production's timings: two hours of trade under faults, and then calm. Gives what
 * happened, with `broken` set if a promise was, `costs` listing what losing Redis cost, and `edges` the
 * changes of state and the rare branches that it reached. `trace` hears each change of state.
 */
export async function simulate(product, seed, trace = () => {}) {
  const random = seededRandom(seed);
  const clock = createClock(START);
  const lookup = pick(() => (seed % 20) / 20, { none: 0.1, blind: 0.1, credulous: 0.05 }, 'lagging');
  const kind = kindOf(seed);
  const environment = {
    DATABASE_URL: 'postgres://127.0.0.1/none',
    REDIS_URL: 'redis://127.0.0.1',
    // So that holds lapse while the faults last.
    CAPTURE_DEADLINE: '2h',
  };
  const settings = product.readEnvironment(environment, product.readSettings);
  settings.has = { orderApi: true, erp: true, lookup: lookup !== 'none', acquirer: true };
  settings.shop.webhookUrl = 'http://127.0.0.1/none';
  // With no floor, an order that is first seen paid after a gap waits for a person, as it does after any outage.
  if (seed % 4 !== 1) settings.gate.floor = new Date(START);

  const counts = { steps: 0, kills: 0, freezes: 0, losses: 0, rewinds: 0, redisLost: 0, forgotten: 0 };
  const [stories, edges, digest] = [new Map(), new Set(), createHash('sha1')];
  const costs = new Map();
  let broken;
  const world = {
    product,
    settings,
    clock,
    random,
    counts,
    capturesLater: capturesLater(seed),
    controls: new Map(),
    touched: new Set(),
    stock: new Map(),
    counted: new Map(),
    outbox: new Map(),
    gaps: new Map(),
    ambushes: new Map(),
    afterCommit: (isClaim) => ambush(world, isClaim),
    unknownGapEnd: () => [...world.gaps.values()].findLast(({ isCovered }) => !isCovered)?.noticedAt ?? null,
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
      story.hadCaseOfDoubt ||= order.state === 'escalated' && order.call.isUnrecorded;
    },
    onPayment(before, payment) {
      const story = stories.get(payment.requestId);
      world.touched.add(payment.requestId);
      follow('payment', story.name, payment);
      if (!['pending', 'authorizing', 'ambiguous'].includes(payment.state)) story.decidedAt ??= clock.time();
      if (story.repeat && payment.state === 'confirmed' && payment.call.id === null)
        world.reach(`${story.repeat} adopts its sale`);
      // An operator who sees a payment of the gap in doubt, and no charge, may cancel it in haste.
      if (
        story.isRedisLost &&
        before &&
        !product.isInDoubt(before) &&
        product.isInDoubt(payment) &&
        random() < 0.5
      )
        clock.at(someTime(500), story.cancelInHaste);
      story.wasAuthorized ||= payment.state === 'authorized';
      if (
        before?.captureCall.state === 'out' &&
        payment.captureCall.state === 'asking' &&
        !payment.steps.some(({ cause }) => cause.startsWith('capture'))
      )
        world.reach("a capture's worker is taken for dead");
      if (payment.captureCall.verdict === 'absent') world.reach('a capture is proven absent');
      if (payment.state === 'capturing' && payment.captureCall.isUnrecorded)
        world.reach('a capture waits for one of the gap');
      story.wasKept ||= payment.steps.some(({ cause }) => cause === 'kept');
      story.hadCaseOfDoubt ||=
        (payment.openCase === 'payment-escalated' && product.isInDoubt(payment)) ||
        payment.refunds.some(({ help }) => help === 'may-repeat');
      if (isLive(payment) && !(before && isLive(before)) && hasLiveRival(fleet.payments, payment))
        world.fail(`a purchase has two live payments: ${story.name}`);
    },
    onEvent(requestId, event) {
      world.touched.add(requestId);
      stories.get(requestId).hearEvent(event);
    },
    onPutBack(entity, { code, requestId, state, journalNumber }) {
      const { name } = stories.get(code ?? requestId);
      trace(`${clock.now().toISOString()} ${entity} ${name}: put back as ${state} (entry ${journalNumber})`);
      edges.add(`${entity} put back as ${state}`);
    },
    onRecovered() {
      for (const key of stories.keys()) world.touched.add(key);
      judgeStock();
    },
  };

  function follow(entity, name, { steps }) {
    for (const { from, to, cause } of steps) {
      const line = `${clock.now().toISOString()} ${entity} ${name}: ${from} -> ${to} (${cause})`;
      digest.update(line);
      trace(line);
      if (from && from !== to) edges.add(`${entity} ${from} ${to}`).add(`${entity} ${from} ${to} (${cause})`);
    }
  }

  const { network, beginOutage } = createNetwork(world);
  Object.assign(world, {
    network,
    beginOutage,
    breakers: createBreakers(world),
    journal: createJournal(world),
  });
  const [erp, acquirer] = [createErp(world, lookup), createAcquirer(world, kind !== 'no-rewind')];
  erp.isCredulous = lookup === 'credulous';
  const fleet = createFleet(world, erp.port, acquirer.port);
  const shop = { post: createWeb(world, fleet.payments, acquirer.port), payments: fleet.payments, acquirer };
  world.recover = createRecovery(world, fleet, stories);

  function judge(key, ofOrder, ofPayment) {
    const story = stories.get(key);
    const [payment, ledger] = story.isOrder
      ? []
      : [fleet.payments.rows.get(story.id), acquirer.ledgerOf(key)];
    const order = story.isOrder && (fleet.orders.rows.get(key) ?? product.newOrder(key, clock.now()));
    const harms = order
      ? ofOrder(order, erp.ledger.get(key)?.length ?? 0, story)
      : ofPayment(payment, ledger, story);
    for (const harm of harms) {
      const name = costOf({ harm, payment, ledger, story });
      if (name) costs.set(`${name} ${key}`, { name, story });
      else world.fail(`${harm}: ${story.name}`);
    }
  }

  /** Once Redis is lost, so are the shop's last counts and what was taken since. */
  function judgeStock() {
    const counted = counts.redisLost > 0 ? undefined : world.counted;
    for (const harm of stockHarm(world.stock, [...fleet.payments.rows.values()], counted)) world.fail(harm);
  }

  function afterStep() {
    counts.steps++;
    // Until the database has caught up, nothing is decided from it and nobody is told of it.
    if (!world.journal.isBehind()) {
      for (const key of world.touched) {
        judge(key, orderHarm, paymentHarm);
        if (counts.redisLost === 0) judge(key, orderBurden, paymentBurden);
      }
      world.touched.clear();
    }
    if (broken) throw new Broken();
  }

  const someTime = (span) => clock.time() + Math.ceil(span * random());
  for (let index = 0; index < PER_SEED; index++) {
    clock.at(someTime(TRAFFIC), () => playOrder(world, fleet.orders, erp, stories, `order-${index}`));
    clock.at(someTime(TRAFFIC), () => playPayment(world, shop, stories, `payment-${index}`));
  }
  for (let outages = Math.floor(4 * random()); outages > 0; outages--)
    clock.at(someTime(TRAFFIC), beginOutage);
  if (world.capturesLater) clock.at(someTime(TRAFFIC), () => beginOutage('captures'));

  for (const sku of SKUS) {
    for (const at of [START, someTime(TRAFFIC), someTime(TRAFFIC)])
      clock.at(at, () => countStock(world, fleet.payments, sku));
  }
  for (let rewinds = { 'redis-intact': 3, 'redis-lost': 1 }[kind]; rewinds > 0; rewinds--)
    clock.at(someTime(TRAFFIC - HOUR / 2), () => planRewind(world, fleet, stories, kind === 'redis-intact'));

  // The rules draw their jitter from here.
  const mathRandom = Math.random;
  Math.random = random;
  try {
    await clock.run(START + FAULTS + CALM, afterStep);
    for (const key of stories.keys()) judge(key, orderLeftUndone, paymentLeftUndone);
    if (counts.redisLost === 0) for (const key of stories.keys()) judge(key, () => [], shopLeftUntold);
    judgeStock();
  } catch (error) {
    if (!(error instanceof Broken)) world.fail(error.stack);
  } finally {
    Math.random = mathRandom;
  }

  const needPerson = [...fleet.orders.rows.values()].filter(({ openCase }) => openCase).length;
  const doubted = [...stories.values()].filter(({ hadCaseOfDoubt }) => hadCaseOfDoubt);
  const ordersInDoubt = doubted.filter(({ isOrder }) => isOrder).length;
  return {
    seed,
    broken,
    costs: [...costs.values()].map(({ name, story }) => ({
      name,
      subject: story.name,
      neededPerson: Boolean(COSTS[name].needsPerson || story.hadCaseOfDoubt),
    })),
    edges,
    counts: { ...counts, needPerson, ordersInDoubt, paymentsInDoubt: doubted.length - ordersInDoubt },
    digest: digest.digest('hex'),
  };
}
