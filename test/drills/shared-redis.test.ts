import { describe, expect } from 'vitest';
import { daemon, freePort } from '../../sandbox/stores/daemon.ts';
import { ensurePrograms } from '../../sandbox/stores/programs.ts';
import { startPostgres } from '../../sandbox/stores/stores.ts';
import { query } from '../support/databases.ts';
import { dumpFrom, finding, migratedAnew } from '../support/deployments.ts';
import { eventually } from '../support/eventually.ts';
import { redisCommand } from '../support/failover.ts';
import { newCode, scratchFile, test, tradeFlows } from '../support/fixtures.ts';
import { coversCopy } from '../support/journal.ts';
import { launchVigia, UP, vigia } from '../support/processes.ts';
import { startTcpRelay } from '../support/relay.ts';

const TAKEN = 'belongs to another deployment';

const killAll = ({ processes }) => Promise.all([...processes].map(({ kill }) => kill()));

function run({ onTestFinished }, command, env) {
  const running = launchVigia([command], { ...env, PORT: '0' });
  onTestFinished(running.kill);
  return running;
}

async function expectRefused(running, words = TAKEN) {
  expect(await running.exited).toBe(1);
  expect(running.stdout + running.stderr).toContain(words);
}

async function expectUntouched(url) {
  const counts = ['inbox', 'orders', 'payments', 'journal', 'rewinds'].map(
    (table) => `(select count(*) from ${table})`,
  );
  expect(await query(url, `select (${counts.join(' + ')})::int as rows`)).toEqual([{ rows: 0 }]);
}

describe.concurrent('two databases and one Redis', () => {
  test('a second deployment takes neither spool nor journal, though the first is stopped and its own Postgres came late', async ({
    deploy,
    onTestFinished,
  }) => {
    const first = await deploy();
    await tradeFlows(first);
    await killAll(first);
    await first.postgres.stop();
    await first.start('web');
    const code = newCode();
    await first.pied.pay(code);
    await eventually(async () => (await first.spooled()).length > 0);
    await killAll(first);

    const url = await migratedAnew();
    const relay = await startTcpRelay(`postgres://vigia@127.0.0.1:${await freePort()}/none`);
    onTestFinished(relay.stop);
    const env = {
      ...first.env,
      DATABASE_URL: Object.assign(new URL(url), { port: new URL(relay.url).port }).href,
    };
    const late = run({ onTestFinished }, 'worker', env);
    await late.printed(/cannot write to Postgres/);
    relay.pointTo(url);
    await expectRefused(late);
    expect(await vigia(['restored'], env)).toMatchObject({ code: 1, stderr: expect.stringContaining(TAKEN) });
    await expectUntouched(url);
    expect(await first.spooled()).not.toEqual([]);

    await first.postgres.start();
    await first.start('web', 'worker');
    await first.orderReaches(code, 'delivered');
    await eventually(async () => (await first.spooled()).length === 0);
  });

  test('a copy of a running database is refused, also once that has stopped, until a person deletes the key', async ({
    deploy,
    onTestFinished,
  }) => {
    const production = await deploy({ sharesPostgres: true });
    await eventually(() => coversCopy(production));
    const url = await dumpFrom(production.env.DATABASE_URL)();
    await tradeFlows(production);
    const env = { ...production.env, DATABASE_URL: url };
    expect(await finding('Redis', env)).toMatchObject({
      status: 'fail',
      detail: expect.stringContaining('Another copy'),
    });
    await Promise.all(
      ['web', 'worker'].map((command) => expectRefused(run({ onTestFinished }, command, env))),
    );
    await tradeFlows(production);

    await killAll(production);
    await eventually(
      async () => Date.now() > (await redisCommand(production.redis, 'HGET', 'vigia:owner', 'ends')),
    );
    await expectRefused(run({ onTestFinished }, 'worker', env));
    await expectUntouched(url);

    await redisCommand(production.redis, 'DEL', 'vigia:owner');
    expect(await vigia(['restored'], env)).toMatchObject({ code: 0 });
    expect(await query(url, 'select state from payments')).toHaveLength(2);
  });

  test.for(['by itself', 'after vigia restored'])(
    'a backup that is restored on another server takes over %s, and the old database is then refused',
    async (how, { deploy, onTestFinished }) => {
      const [fleet, server] = await Promise.all([deploy({ sharesPostgres: true }), startPostgres()]);
      await eventually(() => coversCopy(fleet));
      const oldEnv = { ...fleet.env };
      const DATABASE_URL = await dumpFrom(oldEnv.DATABASE_URL)(server.url);
      await tradeFlows(fleet);
      await killAll(fleet);

      fleet.env.DATABASE_URL = DATABASE_URL;
      await fleet.usePostgres({ ...server, url: DATABASE_URL });
      if (how !== 'by itself') expect(await fleet.vigia('restored')).toMatchObject({ code: 0 });
      await fleet.start('web', 'worker', 'worker');
      await eventually(async () => (await fleet.count('rewinds where is_covered')) === 1);
      await tradeFlows(fleet);
      expect(await fleet.count("payments where state = 'confirmed'")).toBe(2);
      await expectRefused(run({ onTestFinished }, 'worker', oldEnv));
      expect(fleet.crashes).toEqual([]);
    },
  );

  test('one database may be reached at two addresses, and claims an emptied Redis again', async ({
    deploy,
    onTestFinished,
  }) => {
    const fleet = await deploy();
    const relay = await startTcpRelay(fleet.postgres.url);
    onTestFinished(relay.stop);
    await fleet.ofType('worker').kill();
    await fleet.spawn('worker', { DATABASE_URL: relay.url }).printed(UP);
    await tradeFlows(fleet);
    await fleet.postgres.stop();
    await fleet.postgres.start();
    await tradeFlows(fleet);

    await fleet.flushRedis();
    await eventually(async () => (await redisCommand(fleet.redis, 'EXISTS', 'vigia:owner')) === 1);
    await expectRefused(run({ onTestFinished }, 'web', { ...fleet.env, DATABASE_URL: await migratedAnew() }));
    await tradeFlows(fleet);
    expect(fleet.crashes).toEqual([]);
  });
});

test('a Redis that turns out to be a Sentinel is refused by name', async ({ onTestFinished }) => {
  const port = await freePort();
  const env = { DATABASE_URL: 'postgres://127.0.0.1:1/none', REDIS_URL: `redis://127.0.0.1:${port}` };
  const worker = run({ onTestFinished }, 'worker', env);
  await worker.printed(UP);

  const settings = scratchFile({ onTestFinished }, `port ${port}\nbind 127.0.0.1\n`, 'sentinel.conf');
  const sentinel = daemon([ensurePrograms().redis, settings, '--sentinel'], /Sentinel ID/, {});
  onTestFinished(() => sentinel.stop());
  await sentinel.start();
  await expectRefused(worker, 'a Redis Sentinel');
  expect(await finding('Redis', env)).toMatchObject({
    status: 'fail',
    detail: expect.stringContaining('a Redis Sentinel'),
  });
});
