import { setTimeout as sleep } from 'node:timers/promises';
import { CARDS } from '../../sandbox/cielo/cards.ts';
import { LOST_ANSWER, LOST_REQUEST, MAINTENANCE_PAGE, RESET_AFTER } from '../../sandbox/faults.ts';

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

/** A little latency at all times, so that a fault finds calls in flight. */
export function behave({ erp, cielo }) {
  erp.inserts.always({ after: 60 });
  cielo.saleFaults.always((token) => (CARDS[token] ? undefined : { after: 60 }));
}

/**
 * Each fault, by name, with what it takes hold of. It lasts `ms`, and then undoes itself.
 * `wiped` collects the spooled webhooks that go with Redis, which is the one loss that Vigia admits to.
 */
export function faultsOf(cluster, random, wiped) {
  const { erp, cielo, pied, postgres, redis } = cluster;
  const pick = (list) => list[Math.floor(random() * list.length)];

  const onProcess = (type, act) => [
    type,
    async (ms) => {
      await act(
        [...cluster.processes].find((running) => running.type === type),
        ms,
      );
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
    'restart Postgres': ['postgres', restarted(postgres, 'SIGINT')],
    'crash Postgres': ['postgres', restarted(postgres, 'SIGQUIT')],
    'empty Redis': ['redis', async () => wiped.push(...(await cluster.flushRedis()))],
    'crash Redis': ['redis', restarted(redis, 'SIGKILL')],
    'ERP inserts misbehave': ['erp', misbehaving([erp.inserts], WRITE_FAULTS)],
    'ERP lookups misbehave': ['erp', misbehaving([erp.lookups], READ_FAULTS)],
    'ERP down': ['erp', restarted(erp)],
    'PIED misbehaves': ['pied', misbehaving([pied.fetches, pied.pages], READ_FAULTS)],
    'Cielo writes misbehave': ['cielo', misbehaving([cielo.saleFaults, cielo.voidFaults], WRITE_FAULTS)],
    'Cielo queries misbehave': ['cielo', misbehaving([cielo.queryFaults], READ_FAULTS)],
    'Cielo down': ['cielo', restarted(cielo.api)],
  };
}

/** Deals faults from a shuffled pack, evenly over a time. They overlap, unless they need the same thing. */
export async function inflict(faults, { count, overMs, random }) {
  const holders = new Map();
  let pack = [];
  const dealt = Array.from({ length: count }, () => {
    if (pack.length === 0) pack = Object.keys(faults);
    return [pack.splice(Math.floor(random() * pack.length), 1)[0], 1000 + 2500 * random()];
  });
  for (const [name, ms] of dealt) {
    await sleep(overMs / count);
    const [needs, run] = faults[name];
    holders.set(
      needs,
      Promise.resolve(holders.get(needs)).then(() => run(ms)),
    );
  }
  await Promise.all(holders.values());
}
