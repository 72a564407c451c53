import { LOST_ANSWER } from '../../sandbox/faults.ts';
import { freePort } from '../../sandbox/stores/daemon.ts';
import { withCluster } from '../support/cluster.ts';
import { prepareTemplate } from '../support/databases.ts';
import { eventually } from '../support/eventually.ts';
import { launch, ROOT, UP } from '../support/processes.ts';
import { PRODUCTION_TIMINGS, roundTripsPerPayment } from '../support/round-trips.ts';
import { cpuMs, median, must, peakMemory, round, target } from './measure.ts';
import { atRate, checkOut, keepGoing, post } from './shoppers.ts';

const CIELO_MS = 300;
const [CALM_RATE, FLOOD_RATE] = [20, 300];

// A rate is counted once the line has filled.
const RAMP_SECONDS = 3;

// The baseline tells no shop of an outcome, so neither does Vigia.
const env = { ...PRODUCTION_TIMINGS, PIED_API_TOKEN: '', SHOP_WEBHOOK_URL: '', SHOP_WEBHOOK_SECRET: '' };

const allOf = async (started) => Promise.all(await started);
const medianMs = (results) => median(results.map(({ ms }) => ms));
const timesOf = (own, baseline) => `${round(own / baseline, 1)} times the baseline's ${round(baseline, 1)}`;

/** Confirmed payments a second, in a run that began then. */
function rateOf(results, began, seconds) {
  const [from, to] = [began + 1000 * RAMP_SECONDS, began + 1000 * seconds];
  const counted = results.filter(
    ({ isConfirmed, endedAt }) => isConfirmed && endedAt >= from && endedAt < to,
  );
  return counted.length / (seconds - RAMP_SECONDS);
}

/** `pids` are the processes that serve, by name. */
async function atHighestRate({ port, pids, atOnce }, seconds, fields) {
  const readCpu = () => Object.values(pids).map(cpuMs);
  const [began, before] = [performance.now(), readCpu()];
  const results = await keepGoing(atOnce, seconds, () => checkOut(port, fields));
  const shares = readCpu().map((ms, index) => (ms - before[index]) / results.length);
  return {
    rate: rateOf(results, began, seconds),
    cpu: shares.reduce((sum, ms) => sum + ms),
    shares: Object.keys(pids).map((name, index) => `${name} ${round(shares[index], 1)}`),
  };
}

async function calmAndHighest({ sql }, server, warmUpSeconds) {
  await atHighestRate(server, warmUpSeconds);
  // As autovacuum would within a minute. Until then, each plan is one for an empty table.
  await sql('analyze');
  const highest = await atHighestRate(server, 10);
  const calm = await allOf(atRate(CALM_RATE, 6, () => checkOut(server.port)));
  return { ...highest, wait: medianMs(calm), added: medianMs(calm) - CIELO_MS };
}

async function measureBaseline(cluster) {
  const { env, postgres } = cluster;
  const port = await freePort();
  const bare = launch(process.execPath, [`${ROOT}test/bench/peers/checkout.js`], { ...env, PORT: port });
  try {
    await bare.printed(UP);
    return await calmAndHighest(
      cluster,
      { port, pids: { web: bare.pid, Postgres: postgres.pid() }, atOnce: 1000 },
      4,
    );
  } finally {
    await bare.kill();
  }
}

async function flood({ pied }, port, seconds) {
  const headers = { authorization: `Bearer ${pied.webhook.secret}` };
  const body = { event: 'budget.updated', data: { name: 'Orçamento' } };
  const began = performance.now();
  const [payments, webhooks] = await Promise.all([
    allOf(atRate(FLOOD_RATE, seconds, () => checkOut(port, { onNewConnection: true }))),
    allOf(atRate(3, seconds, () => post(port, '/webhooks/pied', { headers, body, onNewConnection: true }))),
  ]);
  return { payments, webhooks, rate: rateOf(payments, began, seconds) };
}

/** For longer than a sale's timeout, so that as many hang as ever will. Of those that hang, half were made. */
async function halfHanging({ cielo }, port) {
  const faults = { 'hangs-made': LOST_ANSWER, 'hangs-unmade': { answer: 'nothing' } };
  cielo.saleFaults.always((token) => faults[token] ?? { after: CIELO_MS });
  const tokens = ['approved', 'hangs-made', 'approved', 'hangs-unmade'];
  const started = await atRate(CALM_RATE, 30, (index) => checkOut(port, { token: tokens[index % 4] }));
  const good = await allOf(started.filter((_, index) => index % 2 === 0));
  return good.slice(-CALM_RATE * 5);
}

async function run(cluster) {
  const { cielo, postgres, redis } = cluster;
  cielo.saleFaults.always({ after: CIELO_MS });
  const baseline = await measureBaseline(cluster);
  const chargedByBaseline = cielo.standing().length;

  await cluster.start('web', 'worker');
  const [web, worker] = ['web', 'worker'].map((type) => cluster.ofType(type).pid);
  const pids = { web, worker, Postgres: postgres.pid(), Redis: redis.pid() };
  const server = { port: cluster.env.PORT, pids, atOnce: 200 };
  const own = await calmAndHighest(cluster, server, 10);
  target(
    own.added <= 4 * baseline.added,
    `time added at ${CALM_RATE} a second, at most 4 times: ${round(own.added, 1)} ms, ${timesOf(own.added, baseline.added)}`,
  );
  target(
    own.cpu <= 4 * baseline.cpu,
    `CPU for a payment, at most 4 times: ${round(own.cpu, 1)} ms (${own.shares.join(', ')}), ${timesOf(own.cpu, baseline.cpu)}`,
  );
  await cluster.stock('KIT', 1_000_000);
  const oneSku = await atHighestRate(server, 10, { items: [{ sku: 'KIT', quantity: 1 }] });
  for (const [what, { rate }] of Object.entries({ 'with no items': own, 'with one SKU': oneSku }))
    target(
      rate >= baseline.rate / 5,
      `highest rate ${what}, at least 20% of the baseline's ${round(baseline.rate)}: ${round(rate)} a second, ${round((100 * rate) / baseline.rate)}%`,
    );

  const { payments, webhooks, rate } = await flood(cluster, server.port, 15);
  const slowest = Math.max(...webhooks.map(({ ms, status }) => (status === 200 ? ms : Infinity)));
  target(
    slowest <= 1000,
    `webhooks in a flood, all within a second: the slowest of ${webhooks.length} took ${round(slowest)} ms`,
  );
  const refusals = payments.filter(({ isConfirmed }) => !isConfirmed);
  const slowestRefusal = Math.max(0, ...refusals.map(({ ms }) => ms));
  target(
    rate >= 0.9 * Math.min(own.rate, FLOOD_RATE) && slowestRefusal <= 1000,
    `useful rate in that flood, at least 90% of the highest, with refusals at once: ${round(rate)} a second, ${round((100 * rate) / own.rate)}%; the slowest of ${refusals.length} refusals took ${round(slowestRefusal)} ms, and a payment ${round(medianMs(payments.filter(({ isConfirmed }) => isConfirmed)))} ms at the median`,
  );
  await eventually(async () => (await cluster.count("payments where state <> 'confirmed'")) === 0, 120_000);
  must(
    (await cluster.count('payments')) === cielo.standing().length - chargedByBaseline,
    'each payment so far was confirmed, on one charge',
  );

  const hanging = medianMs(await halfHanging(cluster, server.port));
  target(
    hanging <= 2 * own.wait,
    `a good sale's wait while half hang, at most twice the calm ${round(own.wait)} ms: ${round(hanging)} ms`,
  );
  target(
    peakMemory(web) < 256,
    `peak memory of web, under 256 MB: ${peakMemory(web)} (the worker's: ${peakMemory(worker)})`,
  );

  await Promise.all([...cluster.processes].map(({ kill }) => kill()));
  await prepareTemplate(postgres.url);
  const trips = await roundTripsPerPayment(postgres.url, 50);
  target(trips <= 10, `round trips to Postgres for a payment, at most 10: ${round(trips, 1)}`);
}

/** What a customer waits for, against a bare handler in the same run. */
export const checkout = () => withCluster({ types: [], env }, run);
