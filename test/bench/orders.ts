import { startPeer, startVigia } from './contenders.ts';
import { median, round, target } from './measure.ts';
import { dispatchPerSecond, eventsPerSecond, latencyP99, webhooksPerSecond } from './order-runs.ts';

const ROUNDS = 3;
const FULL = 'Vigia, full';

/** Each contender warms up, and then they take turns. Gives the median of each. */
async function inRounds(title, contenders, run, size) {
  const results = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (const contender of Object.values(contenders)) await run(contender, size);
  for (let turn = 0; turn < ROUNDS; turn++) {
    for (const [name, contender] of Object.entries(contenders))
      results[name].push(round(await run(contender, size)));
  }
  console.log(title);
  console.table(
    Object.fromEntries(
      Object.entries(results).map(([name, rounds]) => [
        name,
        { median: median(rounds), rounds: rounds.join(' ') },
      ]),
    ),
  );
  return Object.fromEntries(Object.entries(results).map(([name, rounds]) => [name, median(rounds)]));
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
    ingress.Vigia >= 0.75 * ingress.express,
    `at least 0.75 of bare Express: ${ratio(ingress.Vigia, ingress.express)}`,
  );
  for (const vigia of Object.values(vigias)) await vigia.forgetWebhooks();

  await Promise.all(Object.values({ ...vigias, ...pipelines }).map(({ startWorkers }) => startWorkers()));
  const events = await inRounds(
    'Events per second, webhook to order row',
    { ...pipelines, ...vigias },
    eventsPerSecond,
    5000,
  );
  target(
    events.Vigia >= 3 * events.textbook,
    `at least 3 times the textbook pipeline: ${ratio(events.Vigia, events.textbook)}`,
  );
  for (const peer of ['pg-boss', 'graphile-worker'])
    target(events.Vigia > events[peer], `ahead of ${peer}: ${ratio(events.Vigia, events[peer])}`);

  const p99 = await inRounds(
    'Paid webhook to ERP at 50 a second, p99 in ms',
    { textbook: peers.textbook, ...vigias },
    latencyP99,
    300,
  );
  target(
    p99.Vigia <= 2 * p99.textbook,
    `at most twice the textbook pipeline's: ${ratio(p99.Vigia, p99.textbook)}`,
  );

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
    for (const [name, roles] of Object.entries(workers))
      peers[name] = await startPeer(name, roles, vigias.Vigia);
    await compare(vigias, peers);
  } finally {
    for (const { stop } of [...Object.values(peers), ...Object.values(vigias)]) await stop();
  }
}
