import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { withCluster } from '../support/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { countBy, seededRandom } from '../support/load.ts';
import { buildWithout, CAPTURE_ONCE, HOLD_VOID, SENDING_COMMIT } from '../support/sabotage.ts';
import { dossierOf } from './dossier.ts';
import { behave, faultsOf, inflict } from './faults.ts';
import { harmDone, leftUndone } from './judge.ts';
import { createShop, refundForgottenCharges, settleDoubts, settleRefunds } from './people.ts';
import { watchStillness } from './stillness.ts';
import { orderTraffic, paymentTraffic, STOCK } from './traffic.ts';

const text = (fallback) => ({ type: 'string', default: fallback });
const { values: options } = parseArgs({
  options: {
    seeds: text('1'),
    orders: text('1000'),
    // Purchases. A few find no stock, and this leaves over 1,000 payments.
    payments: text('1100'),
    faults: text('34'),
    // This rate can fill two slow cores by itself. `--seconds 180 --faults 68` halves it, with faults as dense.
    seconds: text('90'),
    patience: text('180'),
    without: { type: 'string' },
    // A regular expression, for the kinds of fault whose names match it.
    only: text(''),
    // Empties Redis whenever Postgres goes back. People then have work to do, and the run prints how much.
    'lose-redis': { type: 'boolean', default: false },
  },
});

const types = ['web', 'normalize upsert', 'pied scheduler', 'dispatch', 'dispatch', 'payments', 'payments'];
const env = {
  ERP_TIMEOUT: '3s',
  ERP_RATE_LIMIT: '200',
  CIELO_TIMEOUT: '3s',
  CIELO_QUERY_RATE_LIMIT: '100',
  INQUIRY_GRACE: '3s',
  PAYMENT_DEADLINE: '40s',
  CAPTURE_DEADLINE: '60s',
  ORDER_STUCK_AFTER: '5m',
  PIED_POLL_INTERVAL: '20s',
  PIED_POLL_INTERVAL_SILENT: '3s',
  PIED_WATCHDOG_PROBE_AFTER: '5s',
  SWEEP_INTERVAL: '2s',
};

// A late resend would show within three graces.
const CLEAN_FOR = 9000;

/** Gives what is wrong, once nothing has been for a while, or there is harm, or patience is at an end. */
async function verdict(cluster, witnessed) {
  const giveUpAt = Date.now() + 1000 * options.patience;
  for (let cleanSince = Date.now(); ; await sleep(1500)) {
    if (witnessed.uncovered.length > 0) {
      await settleDoubts(cluster, witnessed.shop);
      witnessed.refundedInPortal += await refundForgottenCharges(cluster, witnessed.shop);
    }
    await settleRefunds(cluster);
    const undone = await leftUndone(cluster, witnessed);
    const harm = harmDone(cluster, witnessed);
    if (Object.keys(harm).length > 0 || Date.now() > giveUpAt) return { ...undone, ...harm };
    if (Object.keys(undone).length > 0) cleanSince = Date.now();
    else if (Date.now() - cleanSince > CLEAN_FOR) return {};
  }
}

async function costOfRewinds({ sql, count }, { shop, gaps, refundedInPortal }) {
  const actions = await sql(
    "select entity || ' ' || cause as action from history where operator is not null",
  );
  const escalated = (entity) =>
    count(`history where entity = '${entity}' and to_state = 'escalated' and from_state <> 'escalated'`);
  const known = new Set((await sql('select id from payments')).map(({ id }) => id));
  return [
    `  ${gaps.length} rewinds, and ${await count('rewinds where is_covered')} replays of a covered gap:`,
    `the shop repeated ${shop.repeats.length} payments, and ${[...shop.told.keys()].filter((id) => !known.has(id)).length} stayed forgotten;`,
    `${refundedInPortal} charges were refunded in the portal. In the whole run,`,
    `${await escalated('order')} orders and ${await escalated('payment')} payments were escalated,`,
    `and operators did: ${JSON.stringify(Object.fromEntries(countBy(actions, ({ action }) => action)))}`,
  ].join(' ');
}

async function play(cluster, seed) {
  const { pied, erp, cielo } = cluster;
  const [overMs, began] = [1000 * options.seconds, Date.now()];
  Object.assign(cielo, { indexLag: 1000, queryLimit: 100 });
  erp.lookupLag = 2000;
  pied.webhook.timeout = 2000;
  behave(cluster);
  for (const [sku, onHand] of Object.entries(STOCK)) await cluster.stock(sku, onHand);
  await eventually(async () => (await cluster.get('/v1/status')).lastPollAt !== null);

  // An operator registers the webhook again whenever PIED has switched it off, unless they are away.
  const office = { isAway: false };
  const operator = setInterval(
    () => office.isAway || pied.webhook.register(`${cluster.url}/webhooks/pied`),
    4000,
  );
  const [wiped, gaps] = [[], []];
  const losesRedis = options['lose-redis'];
  const uncovered = losesRedis ? gaps : [];
  const shop = createShop(cluster, { gaps: uncovered, lastFaultAt: Date.now() + overMs });
  const stoodStill = watchStillness(cluster);
  const [, acknowledged, timeline] = await Promise.all([
    paymentTraffic(shop, { count: Number(options.payments), overMs, random: seededRandom(4 * seed) }),
    orderTraffic(cluster, { count: Number(options.orders), overMs, random: seededRandom(4 * seed + 1) }),
    inflict(faultsOf(cluster, seededRandom(4 * seed + 2), { wiped, gaps, office, losesRedis }), {
      count: Number(options.faults),
      only: new RegExp(options.only),
      overMs,
      random: seededRandom(4 * seed + 3),
    }),
  ]).finally(() => clearInterval(operator));

  const witnessed = { shop, acknowledged, wiped, gaps, uncovered, refundedInPortal: 0 };
  const wrong = await verdict(cluster, witnessed);
  const unheard = await stoodStill();
  if (unheard.length > 0) wrong['work that stood still with no alert'] = unheard;
  if (shop.gaveUpOn.length > 0) wrong['requests that the shop gave up on'] = shop.gaveUpOn;

  const cases = countBy(
    await cluster.sql("select kind from cases where status = 'open'"),
    ({ kind }) => kind,
  );
  const ambiguous = (entity) =>
    cluster.count(
      `history where entity = '${entity}' and to_state = 'ambiguous' and from_state <> 'ambiguous'`,
    );
  const steps = (which) =>
    cluster.count(`history where entity = 'payment' and from_state <> to_state and ${which}`);
  console.log(
    `seed ${seed}: ${erp.ledger.length} orders delivered (${await ambiguous('order')} were ambiguous);`,
    `${shop.told.size} payments (${await cluster.count("payments where state = 'confirmed'")} confirmed, ${await ambiguous('payment')} were ambiguous, ${await cluster.count('refunds where refunded_at is not null and not is_partial')} sales and ${await cluster.count('refunds where refunded_at is not null and is_partial')} parts given back);`,
    `${await steps("to_state = 'authorized'")} authorized (${await steps("from_state = 'capturing' and to_state = 'confirmed'")} captured, ${await steps("from_state = 'capturing' and cause = 'found'")} of them found by asking, ${await steps("cause = 'lapsed'")} lapsed);`,
    `${options.faults} faults; ${Math.round((Date.now() - began) / 1000)} s; need a person: ${JSON.stringify(Object.fromEntries(cases))}`,
  );
  if (gaps.length > 0) console.log(await costOfRewinds(cluster, witnessed));
  for (const [what, subjects] of Object.entries(wrong)) {
    console.log(`  WRONG ${what}: ${subjects.length}, such as ${subjects.slice(0, 3).join(', ')}`);
    if (!options.without) console.log(await dossierOf(cluster, subjects[0], { timeline, shop }));
  }
  return Object.keys(wrong);
}

/**
 * Each with the harm that it prevents. A run that fails in another way shows nothing. Each shows in a short run,
 * `--orders 400 --payments 400 --seconds 20 --patience 15`, with these faults:
 *
 * - `sending-commit`: `--seeds 5 --faults 10 --only 'kill (dispatch|payments)'`
 * - `capture-once`, `hold-void`: `--faults 1 --only 'Cielo writes'`
 * - `sweep`: `--faults 4 --only 'empty Redis|kill'`
 * - `self-watch`: `--faults 1 --only 'intake is away'`
 * - `rewind-signs`: `--seeds 5 --faults 2 --only lags`
 */
const SAFEGUARDS = {
  'sending-commit': { ...SENDING_COMMIT, harms: ['orders doubled', 'sales sent twice'] },
  'capture-once': { ...CAPTURE_ONCE, harms: ['sales captured twice'] },
  'hold-void': { ...HOLD_VOID, harms: ['cards left with a hold'] },
  'self-watch': {
    file: 'src/health/fleet/monitor.js',
    cuts: [['hasLasted: !sign.heldBy', '$& && false']],
    harms: ['work that stood still with no alert'],
  },
  'rewind-signs': {
    file: 'src/platform/journal/journal.js',
    cuts: [['export function knowsEntries(ids, claimingUnder = null) {', '$& return ALWAYS;']],
    harms: ['orders doubled', 'sales sent twice', 'good sales voided'],
  },
  sweep: {
    file: 'src/work/sweep.js',
    cuts: [['export async function sweep(ctx, all, upkeep) {', '$& return;']],
    harms: ['paid orders lost', 'charges with no purchase'],
  },
};

// At once, since a run without that process may never reach its verdict.
const onCrash = (crash) => console.log(`  ENDED BY ITSELF ${crash}`);

const { without } = options;
const program = without && `${buildWithout(SAFEGUARDS, without)}/cli/main.js`;
const seeds = options.seeds.split(',').map(Number);
let asExpected = 0;
for (const seed of seeds) {
  // Every fifth seed has an ERP with no lookup.
  const settings = { ...env, ...(seed % 5 === 0 && { ERP_LOOKUP_URL: '' }) };
  const wrong = await withCluster({ types, env: settings, program, relayed: true, onCrash }, (cluster) =>
    play(cluster, seed),
  );
  if (without ? SAFEGUARDS[without].harms.some((harm) => wrong.includes(harm)) : wrong.length === 0)
    asExpected++;
}

console.log(
  without
    ? `Without "${without}", the judge found its harm in ${asExpected} of ${seeds.length} runs.`
    : `${asExpected} of ${seeds.length} runs ended with nothing wrong.`,
);
process.exit(asExpected === seeds.length ? 0 : 1);
