import { setTimeout as sleep } from 'node:timers/promises';
import { CARDS } from '../../sandbox/cielo/cards.ts';
import { LOST_ANSWER, LOST_REQUEST, MAINTENANCE_PAGE, RESET_AFTER } from '../../sandbox/faults.ts';
import { eventually } from '../support/eventually.ts';
import { clockAhead, failOverRedis, makeReadOnly, redisCommand } from '../support/failover.ts';
import { coversCopy } from '../support/journal.ts';
import { UP } from '../support/processes.ts';
import { REWINDS } from '../support/rewinds.ts';
import { STILL_LIMIT } from './stillness.ts';

const WRITE_FAULTS = [
  LOST_ANSWER,
  LOST_REQUEST,
  RESET_AFTER,
  { answer: { status: 502 }, takesEffect: true },
  { answer: { status: 500 } },
  { after: 2500 },
  { before: 1000 },
];
const READ_FAULTS = [
  LOST_REQUEST,
  { answer: { status: 500 } },
  { answer: { status: 429 } },
  MAINTENANCE_PAGE,
  { after: 800 },
];

// Longer than work may stand still with no alert.
const LONG_AWAY = STILL_LIMIT + 6000;

// Each process tries Redis every 2 seconds, and drops a connection that has been silent for 5.
const SILENCE_NOTICED = 7000;

/** A little latency at all times, so that a fault finds calls in flight. */
export function behave({ erp, cielo }) {
  erp.inserts.always({ after: 60 });
  cielo.saleFaults.always((token) => (CARDS[token] ? undefined : { after: 60 }));
}

/**
 * Each fault, by name, with what it takes hold of. It lasts `ms`, and then undoes itself.
 * `wiped` collects the spooled webhooks that go with Redis or may leave it in a gap, and `gaps` the times that
 * Postgres forgets. Vigia admits to those two losses. With `losesRedis`, Redis is emptied whenever Postgres goes back.
 */
export function faultsOf(cluster, random, { wiped, gaps, office, losesRedis }) {
  const { erp, cielo, pied, relays } = cluster;
  const pick = (list) => list[Math.floor(random() * list.length)];

  const onProcess = (type, act) => [
    type,
    async (ms) => {
      // If it has ended by itself, the judge says so.
      const running = cluster.ofType(type);
      if (running) await act(running, ms);
    },
  ];
  const ended = (signal) => async (running, ms) => {
    running.signal(signal);
    await Promise.all([running.exited, sleep(ms / 4)]);
    await cluster.start(running.type);
  };
  const frozen = async (running, ms) => {
    running.signal('SIGSTOP');
    await sleep(2 * ms);
    running.signal('SIGCONT');
  };
  const restarted = (store, signal) => async (ms) => {
    await store.stop(signal);
    await sleep(ms / 2);
    await store.start();
  };
  const misbehaving = (routes, faults) => async (ms) => {
    for (const route of routes)
      route.always((key) => (CARDS[key] || random() < 0.4 ? undefined : pick(faults)));
    await sleep(ms);
    for (const route of routes) route.always();
    behave(cluster);
  };

  const ofProcesses = [...new Set([...cluster.processes].map(({ type }) => type))].flatMap((type) => [
    [`kill ${type}`, onProcess(type, ended('SIGKILL'))],
    [`freeze ${type}`, onProcess(type, frozen)],
  ]);
  return {
    ...Object.fromEntries(ofProcesses),
    'stop dispatch': onProcess('dispatch', ended('SIGTERM')),
    'stop payments': onProcess('payments', ended('SIGTERM')),
    'restart Postgres': ['postgres', (ms) => restarted(cluster.postgres, 'SIGINT')(ms)],
    'crash Postgres': ['postgres', (ms) => restarted(cluster.postgres, 'SIGQUIT')(ms)],
    'empty Redis': ['redis', async () => wiped.push(...(await cluster.flushRedis()))],
    'crash Redis': ['redis', (ms) => restarted(cluster.redis, 'SIGKILL')(ms)],
    'Redis fails over': [
      'redis',
      async (ms) => {
        const demoted = cluster.redis;
        cluster.redis = await failOverRedis(demoted, relays.redis);
        await sleep(ms);
        await demoted.remove();
      },
    ],
    'Redis goes silent': [
      'redis',
      async () => {
        relays.redis.silence();
        await sleep(SILENCE_NOTICED);
      },
    ],
    'Redis is full': [
      'redis',
      async (ms) => {
        await redisCommand(cluster.redis, 'CONFIG', 'SET', 'maxmemory', '1');
        await sleep(ms);
        await redisCommand(cluster.redis, 'CONFIG', 'SET', 'maxmemory', '25mb');
      },
    ],
    'Postgres goes silent': ['postgres', async () => relays.postgres.silence()],
    'Postgres fails over to a replica that lags': [
      ['postgres', 'redis'],
      async (ms) => {
        // An earlier fault may have emptied Redis just now.
        await eventually(() => coversCopy(cluster));
        const gap = { from: Date.now(), to: Infinity };
        gaps.push(gap);
        wiped.push(...(await cluster.spooled()));
        const goBack = await REWINDS['promoting a replica that lags']({
          primary: cluster.postgres,
          relay: relays.postgres,
          atEnd() {},
        });
        await sleep(ms);
        await cluster.usePostgres(
          await goBack(async () => losesRedis && wiped.push(...(await cluster.flushRedis()))),
        );
        gap.to = Date.now();
        // Redis is left alone until a process has dealt with this.
        await eventually(async () => (await cluster.count("unnest(signs_of_rewind('{}'))")) === 0);
      },
    ],
    'Postgres is read-only': [
      'postgres',
      async (ms) => {
        const mend = await makeReadOnly(cluster.postgres);
        await sleep(ms);
        await mend();
      },
    ],
    "a scheduler's clock is ahead": [
      'clock',
      async (ms) => {
        const ahead = await cluster.spawn('scheduler', clockAhead()).printed(UP);
        await sleep(2 * ms);
        await ahead.kill();
      },
    ],
    'intake is away for long': onProcess('normalize upsert', async (running) => {
      await running.kill();
      await sleep(LONG_AWAY);
      await cluster.start(running.type);
    }),
    'ERP inserts misbehave': ['erp', misbehaving([erp.inserts], WRITE_FAULTS)],
    'ERP lookups misbehave': ['erp', misbehaving([erp.lookups], READ_FAULTS)],
    'ERP down': ['erp', restarted(erp)],
    'PIED misbehaves': ['pied', misbehaving([pied.fetches, pied.pages], READ_FAULTS)],
    'the webhook is off': [
      'webhook',
      async (ms) => {
        [office.isAway, pied.webhook.url] = [true, undefined];
        await sleep(4 * ms);
        office.isAway = false;
      },
    ],
    'Cielo writes misbehave': [
      'cielo',
      misbehaving([cielo.saleFaults, cielo.captureFaults, cielo.voidFaults], WRITE_FAULTS),
    ],
    'Cielo queries misbehave': ['cielo', misbehaving([cielo.queryFaults], READ_FAULTS)],
    'Cielo down': ['cielo', restarted(cielo.api)],
  };
}

/** Deals faults from a shuffled pack, evenly over a time. They overlap, unless they need the same thing. Gives when each lasted. */
export async function inflict(faults, { count, overMs, random, only }) {
  const names = Object.keys(faults).filter((name) => only.test(name));
  if (names.length === 0)
    throw new Error(`No fault matches ${only}. There are: ${Object.keys(faults).join(', ')}`);
  const [holders, timeline] = [new Map(), []];
  let pack = [];
  const dealt = Array.from({ length: count }, () => {
    if (pack.length === 0) pack = [...names];
    return [pack.splice(Math.floor(random() * pack.length), 1)[0], 1000 + 2500 * random()];
  });
  for (const [name, ms] of dealt) {
    await sleep(overMs / count);
    const [needs, run] = faults[name];
    const all = [needs].flat();
    const running = Promise.all(all.map((need) => holders.get(need))).then(async () => {
      const from = Date.now();
      await run(ms);
      timeline.push({ name, from, to: Date.now() });
    });
    for (const need of all) holders.set(need, running);
  }
  await Promise.all(holders.values());
  return timeline;
}
