import { afterEach, describe, expect } from 'vitest';
import { thin } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { freezePostgres } from '../support/databases.ts';
import { eventually, latch } from '../support/eventually.ts';
import { newCode, sharedLiveFleet, TWO_DISPATCHERS, test, times, updated } from '../support/fixtures.ts';
import { launchVigia, UP } from '../support/processes.ts';

const fleet = await sharedLiveFleet({
  postgresUrl: null,
  apart: TWO_DISPATCHERS,
  env: { ERP_TIMEOUT: '20s' },
});
const { pied, erp, postgres, redis } = fleet;

// PIED gives up on a slower answer, and switches the webhook off.
pied.webhook.timeout = 2000;

// So that one failure does not bring down the tests after it.
const menders = [];
const mend = () => Promise.all(menders.splice(0).map((mender) => mender()));
afterEach(async () => {
  await mend();
  pied.webhook.register(`${fleet.url}/webhooks/pied`);
});

async function stopped(store) {
  await store.stop();
  return store.start;
}

function frozenRedis() {
  process.kill(redis.pid(), 'SIGSTOP');
  return () => process.kill(redis.pid(), 'SIGCONT');
}

describe('a webhook', () => {
  test.for([
    ['Postgres stopped', () => stopped(postgres)],
    ['Postgres frozen', () => freezePostgres(postgres)],
    ['Redis stopped', () => stopped(redis)],
    ['Redis frozen', frozenRedis],
  ])('gets its 200 in time with %s, and its order arrives afterwards', async ([, breakStore]) => {
    const codes = times(6, newCode);
    menders.push(await breakStore());
    const statuses = [
      await pied.pay(codes[0]),
      ...(await Promise.all(codes.slice(1).map((code) => pied.pay(code)))),
    ];
    const ready = await fleet.request('GET', '/readyz');
    const mendedAt = new Date();
    await mend();

    expect([...statuses, ready.status]).toEqual(times(7, () => 200));
    for (const code of codes) await fleet.orderReaches(code, 'delivered');
    await fleet.drain();
    expect(codes.map((code) => erp.entriesOf(code).length)).toEqual(times(6, () => 1));
    expect(new Date((await fleet.get('/v1/status')).lastWebhookAt) < mendedAt).toBe(true);
  });

  test.for([
    ['stopped', () => [stopped(postgres), stopped(redis)]],
    ['frozen', () => [freezePostgres(postgres), frozenRedis()]],
  ])('gets a 503 in time with both stores %s', async ([, breakStores]) => {
    menders.push(...(await Promise.all(breakStores())));
    const statuses = await Promise.all([
      pied.save(newCode()),
      ...['/readyz', '/healthz'].map(async (path) => (await fleet.request('GET', path)).status),
    ]);
    await mend();
    expect(statuses).toEqual([503, 503, 200]);
    await eventually(async () => expect(await fleet.get('/readyz')).toEqual({ postgres: true, redis: true }));
  });

  test.for(['postgres', 'redis'])(
    'is kept by a web process that started with %s down',
    async (name, { onTestFinished }) => {
      menders.push(await stopped(fleet[name]));
      const web = launchVigia(['web'], fleet.env);
      onTestFinished(web.kill);
      const [, port] = /"port":(\d+)/.exec((await web.printed(UP)).stdout);
      const code = newCode();
      const body = JSON.stringify(updated(thin(pied.put(code, PAID))));
      const { status } = await fetch(`http://127.0.0.1:${port}/webhooks/pied/sandbox`, {
        method: 'POST',
        body,
      });
      await mend();
      expect(status).toBe(200);
      await fleet.orderReaches(code, 'delivered');
    },
  );
});

test("the ERP's answer is recorded though Postgres restarts during the call", async () => {
  const [code, answer] = [newCode(), latch()];
  erp.inserts.plan(code, { after: answer.opened });
  await pied.pay(code);
  await eventually(() => erp.entriesOf(code).length === 1);
  await postgres.stop();
  answer.open();
  await eventually(() => fleet.logs().includes('could not record the outcome'));
  await postgres.start();
  expect((await fleet.orderReaches(code, 'delivered')).history.at(-1).cause).toBe('inserted');
});
