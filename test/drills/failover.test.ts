import { readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import { describe, expect, inject } from 'vitest';
import { startPostgres } from '../../sandbox/stores/stores.ts';
import { isUnavailable, openDatabase } from '../../src/platform/db/database.ts';
import { createLog } from '../../src/platform/log.ts';
import { ROLE_NAMES } from '../../workers/roles.ts';
import { createDatabase, query } from '../support/databases.ts';
import { eventually } from '../support/eventually.ts';
import { failOverPostgres, failOverRedis, makeReadOnly, redisCommand } from '../support/failover.ts';
import { newCode, test, times, tradeFlows } from '../support/fixtures.ts';
import { PGBOUNCER, startPgBouncer } from '../support/pgbouncer.ts';
import { launchVigia, UP, vigia } from '../support/processes.ts';
import { startTcpRelay } from '../support/relay.ts';

// A payment may have to wait out the whole recovery.
const env = { PAYMENT_DEADLINE: '10m', CIELO_TIMEOUT: '10s', ERP_TIMEOUT: '10s' };

function openPool({ url }, size, statementTimeout, onTestFinished) {
  const db = openDatabase({ url }, createLog('silent'), { size, statementTimeout });
  onTestFinished(() => db.destroy());
  return db;
}

describe.concurrent('Redis', () => {
  test.for(['stay on the demoted replica', 'go silent'])(
    'fails over, and open connections %s',
    async (fate, { deploy, onTestFinished }) => {
      const cluster = await deploy({ sharesPostgres: true, relayed: true, env });
      await tradeFlows(cluster);
      onTestFinished((await failOverRedis(cluster.redis, cluster.relays.redis)).remove);
      if (fate === 'go silent') cluster.relays.redis.silence();
      await tradeFlows(cluster);
      await eventually(async () =>
        expect(await cluster.get('/readyz')).toEqual({ postgres: true, redis: true }),
      );
      expect(cluster.crashes).toEqual([]);
    },
  );

  test('allows 20 clients, which one process of each role fits with room to spare, and a refusal is named', async ({
    deploy,
  }) => {
    const cluster = await deploy({ sharesPostgres: true, types: ['web', ...ROLE_NAMES] });
    await tradeFlows(cluster);
    const clients = (await redisCommand(cluster.redis, 'CLIENT', 'LIST')).trim().split('\n').length - 1;
    expect(clients).toBe(13);

    await redisCommand(cluster.redis, 'CONFIG', 'SET', 'maxclients', '14');
    await cluster.spawn('dispatch').printed(/max number of clients reached.*"Redis is unreachable"/);
    await tradeFlows(cluster);
  });

  test('refuses INFO by its ACL, and a worker works', async ({ deploy }) => {
    const cluster = await deploy({ sharesPostgres: true, types: [] });
    await redisCommand(cluster.redis, 'ACL', 'SETUSER', 'default', '-info');
    await cluster.start('web', 'worker');
    await eventually(async () => Boolean((await cluster.get('/v1/status')).lastPollAt));
    await tradeFlows(cluster);
    expect((await cluster.vigia('doctor')).code).toBe(0);
  });
});

describe.concurrent('Postgres', () => {
  test('is read-only for a while: the shop gets 503, webhooks are spooled, and then both are stored again', async ({
    deploy,
  }) => {
    const cluster = await deploy({ env });
    const mend = await makeReadOnly(cluster.postgres);
    const code = newCode();
    const submitted = await Promise.all(times(6, () => cluster.submit('approved')));
    expect([submitted.map(({ status }) => status), await cluster.pied.pay(code)]).toEqual([
      times(6, () => 503),
      200,
    ]);
    expect(await cluster.get('/readyz')).toEqual({ postgres: false, redis: true });
    await eventually(async () =>
      expect((await cluster.get('/v1/status')).stores.postgres.problem).toContain('read-only'),
    );
    expect((await cluster.vigia('doctor')).stdout).toMatch(/fail +Postgres +takes no writes/);

    await mend();
    const after = await Promise.all(times(6, () => cluster.submit('approved')));
    expect([after.map(({ status }) => status), await cluster.get('/readyz')]).toEqual([
      times(6, () => 202),
      { postgres: true, redis: true },
    ]);
    await cluster.orderReaches(code, 'delivered');
  });

  test('fails over to a real replica, and open connections go silent', async ({ deploy, onTestFinished }) => {
    const cluster = await deploy({ relayed: true, env });
    await tradeFlows(cluster);
    onTestFinished((await failOverPostgres(cluster.postgres, cluster.relays.postgres)).remove);
    await tradeFlows(cluster);
    expect([cluster.crashes, (await cluster.get('/v1/recovery')).rewind]).toEqual([[], null]);
  });

  /** A database on the tests' own server, and a relay to it. */
  async function relayed(onTestFinished) {
    const url = await createDatabase(inject('postgresUrl'), 'template0');
    const relay = await startTcpRelay(url);
    onTestFinished(relay.stop);
    return { url, relay };
  }

  test("stays up while open connections go silent: one statement fails, and the pool's other connections go with it", async ({
    onTestFinished,
  }) => {
    const { relay } = await relayed(onTestFinished);
    const db = openPool(relay, 3, 1000, onTestFinished);
    const threeAtOnce = () => Promise.all(times(3, () => sql`select 1 as one`.execute(db)));
    await threeAtOnce();

    relay.silence();
    const error = await db
      .transaction()
      .execute((tx) => sql`select 1`.execute(tx))
      .catch((failure) => failure);
    expect([error.message, isUnavailable(error)]).toEqual(['Postgres stopped answering', true]);
    await setImmediate();
    expect((await threeAtOnce()).map(({ rows }) => rows)).toEqual(times(3, () => [{ one: 1 }]));
  });

  test('stays up while open connections go silent: those that waited for a row leave the line, and another program gets it', async ({
    onTestFinished,
  }) => {
    const { url, relay } = await relayed(onTestFinished);
    await query(url, 'create table wanted as select 1 as id; create sequence turns');
    // Vigia's own 10 and 15 seconds, made shorter.
    const [holder, waiters] = [1, 3].map((size) => openPool(relay, size, 3000, onTestFinished));
    await sql`begin; set local idle_in_transaction_session_timeout = 6000`.execute(holder);
    const takeTurn = sql`select nextval('turns') from (select from wanted for update) as locked`;
    await takeTurn.execute(holder);
    const waiting = Promise.allSettled(
      times(3, () => waiters.transaction().execute((tx) => takeTurn.execute(tx))),
    );
    const inLine =
      "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
    await eventually(async () => (await query(url, inLine)).length === 3);
    const othersTurn = query(url, takeTurn.compile(holder).sql);

    relay.silence();
    await expect(sql`commit`.execute(holder)).rejects.toThrow('stopped answering');
    expect((await waiting).map(({ reason }) => isUnavailable(reason))).toEqual([true, true, true]);
    expect(await othersTurn).toEqual([{ nextval: '2' }]);
    expect(await query(url, 'select last_value from turns')).toEqual([{ last_value: '2' }]);
  });

  test('has synchronous_commit off, and crashes: every webhook that got a 200 is kept', async ({
    deploy,
  }) => {
    const cluster = await deploy({ types: [] });
    for (const setting of ['synchronous_commit = off', "wal_writer_delay = '10s'"])
      await cluster.sql(`alter system set ${setting}`);
    await cluster.postgres.stop();
    await cluster.postgres.start();
    await cluster.start('web');
    for (const index of times(20, Number))
      expect((await cluster.webhook({ event: 'budget.updated', index })).status).toBe(200);
    await cluster.postgres.stop('SIGQUIT');
    await cluster.postgres.start();
    expect(await eventually(() => cluster.count('inbox'))).toBe(20);
  });

  test.skipIf(!PGBOUNCER)(
    'is behind PgBouncer in transaction mode: all works, with its timeouts',
    async ({ deploy, onTestFinished }) => {
      const cluster = await deploy({ types: [] });
      const bouncer = await startPgBouncer(await createDatabase(cluster.postgres.url, 'template0'));
      onTestFinished(bouncer.stop);
      cluster.env.DATABASE_URL = bouncer.url;
      await cluster.sql('alter role vigia set synchronous_commit = off');
      await Promise.all(times(3, () => cluster.migrate()));
      expect(await cluster.count("pg_locks where locktype = 'advisory'")).toBe(0);
      await cluster.start('web', 'worker');
      await eventually(async () => Boolean((await cluster.get('/v1/status')).lastPollAt));
      await tradeFlows(cluster);
      const statement = await (await fetch(`${cluster.cielo.files.url}/portal.csv`)).arrayBuffer();
      expect((await cluster.upload(Buffer.from(statement))).json).toMatchObject({ sales: 1, matched: 1 });

      const db = openPool(bouncer, 1, 300, onTestFinished);
      const settings = sql`select current_setting('synchronous_commit') || current_setting('idle_in_transaction_session_timeout') as both`;
      for (const run of [(work) => work(db), (work) => db.transaction().execute(work)]) {
        await expect(run((on) => sql`select pg_sleep(5)`.execute(on))).rejects.toThrow('statement timeout');
        expect((await run((on) => settings.execute(on))).rows).toEqual([{ both: 'on15s' }]);
      }
      // None of it is left behind on a session that PgBouncer gives to someone else.
      expect(await query(bouncer.url, 'show statement_timeout')).toEqual([{ statement_timeout: '0' }]);
    },
  );

  test('has a password with / and #, given as the Compose file gives it', async ({
    deploy,
    onTestFinished,
  }) => {
    const postgres = await startPostgres();
    onTestFinished(postgres.remove);
    const cluster = await deploy({ types: [], databaseUrl: postgres.url });
    const password = 'a/b#c?d@e%';
    await query(postgres.url, `alter role vigia password '${password}'`);
    const compose = readFileSync('docker-compose.yml', 'utf8').replaceAll(
      /\$\{POSTGRES_PASSWORD[^}]*\}/g,
      password,
    );
    const setting = (name) => new RegExp(`${name}: (.*)`).exec(compose)?.[1];
    const DATABASE_URL = setting('DATABASE_URL').replace(
      '@postgres/vigia',
      `@${new URL(postgres.url).host}/postgres`,
    );
    expect(
      await vigia(['migrate'], { ...cluster.env, DATABASE_URL, PGPASSWORD: setting('PGPASSWORD') }),
    ).toMatchObject({ code: 0 });
  });
});

test.concurrent("nothing reads web's output: webhooks are answered, dropped lines are counted, and it still stops", async ({
  deploy,
  onTestFinished,
}) => {
  const cluster = await deploy({ sharesPostgres: true, types: [] });
  const web = await launchVigia(['web'], cluster.env).printed(UP);
  onTestFinished(web.kill);
  web.child.stdout.pause();
  // Each of these logs the queue's name, so a few fill the pipe and all that may wait for it.
  for (const _ of times(200, Number))
    await cluster.request('PUT', `/queues/api/queues/${'x'.repeat(8000)}/pause`);
  for (const index of times(20, Number))
    expect((await cluster.webhook({ event: 'budget.updated', index })).status).toBe(200);
  await eventually(async () =>
    expect((await cluster.get('/v1/status')).processes[0].droppedLogLines).toBeGreaterThan(20),
  );
  web.signal('SIGTERM');
  await eventually(() => expect(web.child.exitCode).toBe(0));
  web.child.stdout.resume();
});
