import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { describe, expect } from 'vitest';
import { product, sampleOrder, selling } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { peakMemory } from '../bench/measure.ts';
import { eventually } from '../support/eventually.ts';
import { redisCommand } from '../support/failover.ts';
import { newCode, scratchFile, test, times, tradeFlows, updated } from '../support/fixtures.ts';
import { inParallel } from '../support/load.ts';
import { findProgram } from '../support/processes.ts';

const MB = 1024 * 1024;
const PRLIMIT = findProgram('prlimit');

// The kernel refuses a process more writable memory than this. Its threads' stacks count too.
const launcher = [PRLIMIT, `--data=${256 * MB}`, `--stack=${MB}`];

function expectAllUnderCap({ processes, crashes }) {
  const peaks = Object.fromEntries([...processes].map(({ type, pid }) => [type, peakMemory(pid)]));
  if (process.env.SHOW_PEAKS) console.log(peaks);
  expect(crashes).toEqual([]);
  expect(Math.max(...Object.values(peaks))).toBeLessThan(256);
}

const fullOrder = (fields) => updated({ ...sampleOrder(newCode(), new Date()), ...fields });

describe.skipIf(!PRLIMIT)('under a cap of 256 MB on each process', () => {
  test('300 webhooks of 1 MiB at once are all kept', async ({ deploy }) => {
    const cluster = await deploy({ sharesPostgres: true, launcher });
    const padding = 'x'.repeat(MB - 5000);
    const answers = await Promise.all(times(300, () => cluster.webhook(fullOrder({ padding }))));
    expect(answers.filter(({ status }) => status !== 200)).toEqual([]);
    await eventually(
      async () => cluster.crashes.length > 0 || (await cluster.count('orders')) === 300,
      90_000,
    );
    expectAllUnderCap(cluster);
  });

  test('50 sales that get endless answers, and a mapping that recurses, harm nothing else', async ({
    deploy,
    onTestFinished,
  }) => {
    const chunk = Buffer.alloc(64 * 1024, ' ');
    // All are answered at once, or the breaker would hold the later ones back.
    const waiting = [];
    const endless = createServer((_, response) => {
      if (waiting.push(response) < 50) return;
      for (const one of waiting.splice(0))
        new Readable({
          read() {
            this.push(chunk);
          },
        }).pipe(one);
    });
    await once(endless.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => endless.close().closeAllConnections());
    const mapping = '($f := function($n) { [$n, $f($n + 1)] }; $pied.notes ? $f(0) : $)';
    const env = {
      CIELO_API_URL: `http://127.0.0.1:${endless.address().port}`,
      ERP_MAPPING_FILE: scratchFile({ onTestFinished }, mapping),
      PAYMENT_DEADLINE: '30m',
      INQUIRY_GRACE: '5m',
      CIELO_TIMEOUT: '30s',
    };
    const cluster = await deploy({ sharesPostgres: true, launcher, env });
    const [recursing, plain] = times(2, newCode);
    await Promise.all([
      ...times(50, () => cluster.pay('approved')),
      cluster.pied.pay(recursing, { notes: 'x' }),
      cluster.pied.pay(plain),
    ]);
    await cluster.countReaches('payments', 'ambiguous', 50);
    expect((await cluster.orderReaches(recursing, 'rejected')).lastAnswer).toMatch(/stack overflow/i);
    await cluster.orderReaches(plain, 'delivered');
    expectAllUnderCap(cluster);
  });
});

describe('a Redis of 25 MB', () => {
  async function usedMb({ redis }) {
    const info = await redisCommand(redis, 'INFO', 'memory');
    const field = (name) => Number(new RegExp(`^${name}:(\\d+)`, 'm').exec(info)[1]);
    return (field('used_memory') - field('mem_not_counted_for_evict')) / MB;
  }
  const limit = (cluster, size = '25mb') => redisCommand(cluster.redis, 'CONFIG', 'SET', 'maxmemory', size);
  const env = { SWEEP_INTERVAL: '200ms' };

  test('is not filled while upsert is away for 2,200 orders, some of them huge, and they drain on its return', async ({
    deploy,
  }) => {
    const cluster = await deploy({ sharesPostgres: true, types: ['web', 'normalize scheduler'], env });
    await limit(cluster);
    const huge = selling(...times(4000, (line) => product(`SKU-${line}`, 'Peça', 1, 10)));
    await inParallel(2200, 16, (index) => cluster.webhook(fullOrder(index % 100 === 0 ? huge : {})));
    await cluster.caseOpens('fleet-stalled');
    expect(await usedMb(cluster)).toBeLessThan(10);
    await cluster.start('upsert');
    await cluster.countReaches('orders', 'captured', 2200);
  });

  test('is not filled by the spool, which refuses past its limit and drains when Postgres returns', async ({
    deploy,
  }) => {
    const cluster = await deploy();
    await limit(cluster);
    await cluster.postgres.stop();
    const statuses = [];
    await inParallel(150, 50, async () =>
      statuses.push((await cluster.webhook(fullOrder({ padding: 'x'.repeat(200_000) }))).status),
    );
    const kept = statuses.filter((status) => status === 200).length;
    expect([new Set(statuses), kept > 10]).toEqual([new Set([200, 503]), true]);
    expect(await usedMb(cluster)).toBeLessThan(18);
    await cluster.postgres.start();
    await cluster.countReaches('orders', 'captured', kept);
    await tradeFlows(cluster);
  });

  test('holds at most about a thousand jobs for a role that is away, and all the work is done', async ({
    deploy,
  }) => {
    const cluster = await deploy({
      sharesPostgres: true,
      types: ['web', 'normalize upsert scheduler'],
      env: { ...env, ERP_LOOKUP_URL: '', ERP_TIMEOUT: '20s', ERP_RATE_LIMIT: '5000', ERP_CONCURRENCY: '16' },
    });
    await inParallel(1300, 16, () => cluster.webhook(fullOrder(PAID)));
    await cluster.countReaches('orders', 'queued', 1300);
    expect(await redisCommand(cluster.redis, 'LLEN', 'bull:dispatch:wait')).toBeLessThan(1100);
    await cluster.start('dispatch');
    await cluster.countReaches('orders', 'delivered', 1300);
    expect(cluster.erp.ledger).toHaveLength(1300);
  });

  test('that an older release has filled with jobs is emptied of them', async ({ deploy }) => {
    const cluster = await deploy({ sharesPostgres: true, types: ['web'] });
    const connection = new Redis(cluster.redis.url);
    const upsert = new Queue('upsert', { connection });
    await upsert.addBulk(
      times(100, () => ({ name: 'old', data: { readings: [], padding: 'x'.repeat(100_000) } })),
    );
    connection.disconnect();
    await limit(cluster, '8mb');
    await cluster.start('worker');
    await eventually(async () => Boolean((await cluster.get('/v1/status')).lastPollAt));
    await tradeFlows(cluster);
  });
});
