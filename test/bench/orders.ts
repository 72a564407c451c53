import { startPeer, startVigia } from './contenders.ts';
import { median, percentile, round, target } from './measure.ts';
import { dispatchPerSecond, eventsPerSecond, latencies, webhooksPerSecond } from './order-runs.ts';

const ROUNDS = 5;
const FULL = 'Vigia, full';

/** Each contender warms up, and then they take turns. Gives what each round came to. */
async function takeTurns(contenders, run, size) {
  const results = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (const contender of Object.values(contenders)) await run(contender, 2 * size);
  for (let turn = 0; turn < ROUNDS; turn++) {
    for (const [name, contender] of Object.entries(contenders))
      results[name].push(await run(contender, size));
  }
  return results;
}

const mapValues = (object, map) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value)]));

/** Gives each contender's median. */
async function inRounds(title, contenders, run, size) {
  const results = mapValues(await takeTurns(contenders, run, size), (rates) =>
    rates.map((rate) => round(rate)),
  );
  console.log(title);
  console.table(mapValues(results, (rounds) => ({ median: median(rounds), rounds: rounds.join(' ') })));
  return mapValues(results, median);
}

/** Gives each contender's 99th percentile, over the orders of all its rounds. */
async function timeToErp(contenders) {
  const results = await takeTurns(contenders, latencies, 600);
  const p99 = (waits) => percentile(waits, 0.99);
  console.log('Paid webhook to ERP at 50 a second, in ms');
  console.table(
    mapValues(results, (rounds) => ({
      median: median(rounds.flat()),
      p99: p99(rounds.flat()),
      'p99 of each round': rounds.map(p99).join(' '),
    })),
  );
  return mapValues(results, (rounds) => p99(rounds.flat()));
}

const ratio = (a, b) => round(a / b, 2);

async function compare(vigias, peers) {
  const { express, ...pipelines } = peers;
  const ingress = await inRounds(
    'Webhooks stored and answered per second',
    { express, ...vigias },
    webhooksPerSecond,
    10_000,
  );
  target(
    ingress.Vigia >= 0.9 * ingress.express,
    `level with bare Express, within a tenth: ${ratio(ingress.Vigia, ingress.express)}`,
  );
  for (const vigia of Object.values(vigias)) await vigia.forgetWebhooks();

  await Promise.all(Object.values({ ...vigias, ...pipelines }).map(({ startWorkers }) => startWorkers()));
  const events = await inRounds(
    'Events per second, webhook to order row',
    { ...pipelines, ...vigias },
    eventsPerSecond,
    10_000,
  );
  for (const [peer, times] of Object.entries({ 'pg-boss': 1.5, 'graphile-worker': 1 }))
    target(
      events.Vigia >= times * events[peer],
      `at least ${times} times ${peer}: ${ratio(events.Vigia, events[peer])}`,
    );

  const p99 = await timeToErp({ textbook: peers.textbook, ...vigias });

  await Promise.all(Object.values(vigias).map(({ useDispatchers }) => useDispatchers(1)));
  const one = await inRounds(
    'Orders per second to an ERP that takes 100 ms, one process',
    vigias,
    dispatchPerSecond,
    80,
  );
  await Promise.all(Object.values(vigias).map(({ useDispatchers }) => useDispatchers(4)));
  const four = await inRounds('The same, four processes', vigias, dispatchPerSecond, 400);
  target(four.Vigia >= 3 * one.Vigia, `four processes at least 3 times one: ${ratio(four.Vigia, one.Vigia)}`);

  const shares = [
    ...[ingress, events, one, four].map((rates) => ratio(rates[FULL], rates.Vigia)),
    ratio(p99.Vigia, p99[FULL]),
  ];
  target(
    shares.every((share) => share >= 0.8),
    `a full database within 20% of an empty one: ${shares.join(', ')}`,
  );
}

export async function orders() {
  const vigias = { Vigia: await startVigia({ filled: false }), [FULL]: await startVigia({ filled: true }) };
  const workers = {
    express: [],
    textbook: ['normalize', 'upsert', 'dispatch'],
    'pg-boss': ['worker'],
    'graphile-worker': ['worker'],
  };
  const peers = {};
  try {
    for (const [name, roles] of Object.entries(workers)) peers[name] = await startPeer(name, roles);
    await compare(vigias, peers);
  } finally {
    for (const { stop } of [...Object.values(peers), ...Object.values(vigias)]) await stop();
  }
}
