import { randomUUID } from 'node:crypto';
import { describe, expect } from 'vitest';
import { startRedis } from '../../sandbox/stores/stores.ts';
import { storeChecks } from '../../src/health/doctor/stores.ts';
import { finding, migratedAnew } from '../support/deployments.ts';
import { eventually } from '../support/eventually.ts';
import { redisCommand } from '../support/failover.ts';
import { test, tradeFlows } from '../support/fixtures.ts';
import { vigia } from '../support/processes.ts';

const failing = (words) => ({ status: 'fail', detail: expect.stringContaining(words) });

describe('a Redis that cannot serve', () => {
  test('is refused by name in cluster mode, with or without slots, and with INFO forbidden', async ({
    start,
    onTestFinished,
  }) => {
    const [fleet, redis] = await Promise.all([start(), startRedis({ settings: ['cluster-enabled yes'] })]);
    onTestFinished(redis.remove);
    const env = { ...fleet.env, REDIS_URL: redis.url };
    await expect(fleet.runWeb(env)).rejects.toThrow('a Redis in cluster mode');

    await redisCommand(redis, 'CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
    await eventually(async () => (await redisCommand(redis, 'CLUSTER', 'INFO')).includes('cluster_state:ok'));
    await redisCommand(redis, 'ACL', 'SETUSER', 'default', '-info');
    const withoutPostgres = { ...env, DATABASE_URL: 'postgres://127.0.0.1:1/none' };
    expect(await Promise.all([vigia(['worker'], withoutPostgres), finding('Redis', env)])).toMatchObject([
      { code: 1, stderr: expect.stringContaining('a Redis in cluster mode') },
      failing('a Redis in cluster mode'),
    ]);
  });

  test('fails the doctor if it is a replica, and web starts all the same, since it may be promoted', async ({
    start,
    onTestFinished,
  }) => {
    const fleet = await start();
    const replica = await startRedis({ replicaOf: fleet.redis.url });
    onTestFinished(replica.remove);
    await eventually(async () => (await redisCommand(replica, 'INFO')).includes('master_link_status:up'));
    const env = { ...fleet.env, REDIS_URL: replica.url };
    expect(await finding('Redis', env)).toMatchObject(failing('takes no writes: READONLY'));
    const web = await fleet.runWeb(env);
    expect((await web.webhook({ event: 'order.updated', data: { code: '1' } })).status).toBe(200);
  });
});

test("a second deployment is refused the first one's Redis database, and gets on with another", async ({
  start,
}) => {
  const fleet = await start();
  const second = { ...fleet.env, DATABASE_URL: await migratedAnew() };
  const owner = `another deployment, whose Postgres is vigia@${fleet.env.DATABASE_URL.split('@')[1]}.`;
  await expect(fleet.runWeb(second)).rejects.toThrow(owner);
  expect(await finding('Redis', second)).toMatchObject(failing(owner));

  const apart = { ...second, REDIS_URL: `${fleet.env.REDIS_URL}/1` };
  await fleet.runWeb(apart);
  expect(await finding('Redis', apart)).toMatchObject({ status: 'ok' });
  await tradeFlows(fleet);
});

test("the doctor names each other role that can read Vigia's tables", async ({ start }) => {
  const { ctx, sql } = await start();
  const check = () => storeChecks['Postgres access'](ctx);
  const [api, member, idle, admin] = ['api', 'member', 'idle', 'admin'].map(
    (name) => `${name}_${randomUUID().slice(0, 8)}`,
  );
  await sql(`create role ${api}; create role ${member} in role ${api}; create role ${idle};
    create role ${admin} superuser; create table reports (line text); grant select on reports to ${idle}`);
  expect(await check()).toMatchObject({ status: 'ok' });

  await sql(`grant select (customer_name) on payments to ${api}`);
  expect(await check()).toEqual({
    status: 'warn',
    detail: expect.stringMatching(`^${api}, ${member} can read`),
  });
  await sql('grant select on orders to public');
  expect(await check()).toEqual({ status: 'warn', detail: expect.stringMatching(/^PUBLIC can read/) });
});
