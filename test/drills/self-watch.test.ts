import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { VERSION } from '../../src/platform/release.ts';
import { startService } from '../support/alert-services.ts';
import { eventually } from '../support/eventually.ts';
import { clockAhead, redisCommand } from '../support/failover.ts';
import { newCode, scratchFile, test, tradeFlows } from '../support/fixtures.ts';
import { findProgram, launch, UP } from '../support/processes.ts';
import { allReport, STALLS } from '../support/stalls.ts';

const PROMTOOL = findProgram('promtool');

// Long enough that a slow start or a slow sweep on a busy machine is no second stall.
const FLEET_STALLED_AFTER = '15s';

const statusesOf = (cluster) => cluster.alertsOf('fleet-stalled').map(({ status }) => status);

/** A stall shows as nothing happening, so this waits until every process has looked that many more times. */
async function beatsPass(cluster, beats) {
  const [{ from }] = await cluster.sql('select now() as from');
  const late = `processes where not stopped and seen_at > now() - interval '3 s' and seen_at < $1::timestamptz + interval '${beats} s'`;
  await eventually(async () => (await cluster.sql(`select from ${late}`, from)).length === 0);
}

describe.concurrent('a fleet that stands still', () => {
  test.for(Object.keys(STALLS))(
    'with %s says why, once, and then that it is over',
    async (name, { deploy }) => {
      const { types, begin, names } = STALLS[name];
      const cluster = await deploy({
        types,
        env: { FLEET_STALLED_AFTER },
        sharesPostgres: name !== 'Postgres stopped',
      });
      await allReport(cluster);
      const end = await begin(cluster);
      await eventually(() => expect(cluster.alertsOf('fleet-stalled')[0].text).toMatch(names));
      await end();
      await eventually(() => statusesOf(cluster).includes('closed'));
      await tradeFlows(cluster);
      await beatsPass(cluster, 3);
      const told = cluster.alertsOf('fleet-stalled').map(({ status, subject }) => `${status} ${subject}`);
      const { subject } = cluster.alertsOf('fleet-stalled')[0];
      expect([told, await cluster.openCases(), cluster.crashes]).toEqual([
        [`open ${subject}`, `closed ${subject}`],
        [],
        [],
      ]);
    },
  );

  test('with Redis stopped still ends a payment on time, tells the shop, and shows which store it is', async ({
    startLive,
  }) => {
    const fleet = await startLive({ env: { FLEET_STALLED_AFTER: '', PAYMENT_DEADLINE: '6s' } });
    await fleet.redis.stop();
    const payment = await fleet.pay('approved');
    await fleet.paymentReaches(payment, 'declined');
    await eventually(() =>
      expect(fleet.shop.received).toMatchObject([{ json: { type: 'payment.declined' } }]),
    );

    expect(await fleet.get('/v1/status')).toMatchObject({
      stores: { postgres: { writable: true }, redis: { writable: false } },
      processes: expect.arrayContaining([
        expect.objectContaining({ roles: ['web'], release: VERSION, redisProblem: expect.any(String) }),
      ]),
    });
    expect((await fleet.request('GET', '/metrics')).text).toContain('vigia_store_writable{store="redis"} 0');
    expect((await fleet.request('GET', '/console')).text).toMatch(
      /Redis takes no writes.*Cannot write to Redis/s,
    );
    expect((await fleet.vigia('doctor')).stdout).toMatch(/fail +Processes .*web on .*cannot write to Redis/);
  });

  test('because the inbox takes no row, as on a full disk, gives the error', async ({ startLive }) => {
    const fleet = await startLive({ env: { FLEET_STALLED_AFTER } });
    await fleet.sql(`
      create function fill() returns trigger language plpgsql as $$ begin raise disk_full using message = 'No space left'; end $$;
      create trigger fill before insert on inbox for each row execute function fill()`);
    expect(await fleet.pied.save(newCode())).toBe(200);
    await eventually(() => expect(fleet.alertsOf('fleet-stalled')[0].text).toContain('No space left'));
    await fleet.sql('drop trigger fill on inbox');
    await eventually(() => expect(statusesOf(fleet)).toEqual(['open', 'closed']));
  });

  test('with Postgres stopped says that it is over even if the cure was a restart', async ({ deploy }) => {
    const cluster = await deploy({ types: ['worker'] });
    await eventually(async () => (await cluster.count('processes')) === 1);
    await cluster.postgres.stop();
    await eventually(async () =>
      /details/.test(await redisCommand(cluster.redis, 'GET', 'vigia:postgres-outage')),
    );
    await cluster.ofType('worker').kill();
    await cluster.postgres.start();
    await cluster.start('worker');
    await eventually(() => expect(statusesOf(cluster)).toEqual(['open', 'closed']));
  });

  test('with Postgres stopped twice in a calm spell pages once, and resolves that page', async ({
    deploy,
    onTestFinished,
  }) => {
    const pager = await startService({ onTestFinished }, 'pagerduty');
    // A calm spell of 20 seconds, and an alert after 6.
    const env = { ALERT_WEBHOOK_URL: pager.url, FLEET_STALLED_AFTER: '', INQUIRY_GRACE: '20s' };
    const cluster = await deploy({ types: ['worker'], env });
    await eventually(async () => (await cluster.count('processes')) === 1);
    await cluster.postgres.stop();
    await eventually(() => expect([...pager.pages.keys()]).toEqual(['vigia:fleet-stalled:postgres']));
    await cluster.postgres.start();
    await eventually(async () => (await cluster.count('cases where calm_since is not null')) === 1);

    await cluster.postgres.stop();
    // Nothing shows that an alert was held back, so this outlasts the wait for one.
    await sleep(8000);
    await cluster.postgres.start();
    await eventually(() => pager.pages.size === 0);
    expect([pager.calls, await cluster.count('cases')]).toEqual([2, 1]);
  });

  test('for want of roles tells again of one that came back and went, and not at once of what was closed by hand', async ({
    startLive,
  }) => {
    const fleet = await startLive({ env: { FLEET_STALLED_AFTER }, without: ['dispatch', 'payments'] });
    await fleet.caseOpens('fleet-stalled', 'dispatch, payments');
    const stopDispatch = await fleet.runRoles(['dispatch']);
    await fleet.caseOpens('fleet-stalled', 'payments');
    await stopDispatch();
    const { id } = await fleet.caseOpens('fleet-stalled', 'dispatch, payments');
    await fleet.post(`/v1/cases/${id}/close`);
    await fleet.runRoles(['scheduler']);
    await beatsPass(fleet, 6);
    expect(await fleet.openCases()).toEqual([]);
  });

  test('behind a paused queue names the queue', async ({ startLive }) => {
    const fleet = await startLive({ env: { FLEET_STALLED_AFTER } });
    // Another process's trouble with Redis must not hide it.
    await fleet.sql(`
      insert into processes (id, roles, release, host, seen_at, redis_problem, clock_skew_ms, dropped_log_lines)
      values (gen_random_uuid(), '{upsert}', '0', 'elsewhere', now() + interval '1 hour', '"refused"', 0, 0)`);
    await fleet.ctx.queues.authorize.pause();
    await fleet.pay('approved');
    expect((await fleet.caseOpens('fleet-stalled', 'queue authorize')).happened).toContain(
      'authorize is paused',
    );
    await fleet.ctx.queues.authorize.resume();
    await eventually(async () => expect(await fleet.openCases('queue authorize')).toEqual([]));
  });

  test('because every sweep fails gives the error', async ({ startLive }) => {
    const fleet = await startLive({ env: { FLEET_STALLED_AFTER } });
    await fleet.sql('alter table polls rename to gone');
    expect((await fleet.caseOpens('fleet-stalled', 'sweep')).happened).toContain('"polls" does not exist');
  });

  test('because an ACL refuses its scripts says so in the log and in an alert', async ({ startLive }) => {
    const fleet = await startLive({ env: { FLEET_STALLED_AFTER } });
    await redisCommand(fleet.redis, 'ACL', 'SETUSER', 'default', '-@scripting');
    await eventually(() => expect(fleet.logs()).toMatch(/"level":"error".*NOPERM/));
    await eventually(() => expect(fleet.alertsOf('fleet-stalled')[0].text).toContain('NOPERM'));
  });
});

describe.concurrent('a fleet that is well', () => {
  test('raises nothing in a rolling deploy, or when a process is replaced after it has stopped', async ({
    deploy,
  }) => {
    // On a busy machine a process takes seconds to start.
    const cluster = await deploy({ sharesPostgres: true, env: { FLEET_STALLED_AFTER: '20s' } });
    const [web, worker] = ['web', 'worker'].map(cluster.ofType);
    await cluster.spawn('worker', { VIGIA_RELEASE: 'next' }).printed(UP);
    for (const old of [worker, web]) old.signal('SIGTERM');
    await Promise.all([worker.exited, web.exited]);
    await cluster.spawn('web', { VIGIA_RELEASE: 'next' }).printed(UP);
    await tradeFlows(cluster);
    await beatsPass(cluster, 22);
    const { processes } = await cluster.get('/v1/status');
    expect([processes.map(({ release }) => release), statusesOf(cluster)]).toEqual([
      [`${VERSION}+next`, `${VERSION}+next`],
      [],
    ]);
  });

  test.skipIf(!PROMTOOL)(
    'has metrics and example rules that promtool accepts',
    async ({ startLive, onTestFinished }) => {
      const fleet = await startLive();
      await tradeFlows(fleet);
      const { text } = await fleet.request('GET', '/metrics');
      const file = scratchFile({ onTestFinished }, text);
      const runs = [
        launch('sh', ['-c', '"$0" check metrics < "$1"', PROMTOOL, file]),
        launch(PROMTOOL, ['check', 'rules', 'docs/examples/prometheus-rules.yml']),
      ];
      for (const run of runs) expect([await run.exited, run.stderr]).toEqual([0, '']);
      expect(text).toMatch(/vigia_role_processes\{role="dispatch"\} 1/);
    },
  );
});

describe.concurrent('a clock that is an hour ahead', () => {
  async function ticksGoOn(cluster) {
    const runs = new Set();
    await eventually(async () => runs.add((await cluster.get('/v1/status')).lastWatchdogAt).size > 3);
    expect(Date.parse([...runs].at(-1))).toBeLessThan(Date.now() + 60_000);
  }
  const env = { PIED_WATCHDOG_INTERVAL: '500ms' };

  test('keeps its scheduler from taking work, which it says, and the other carries on', async ({
    deploy,
  }) => {
    // A process is taken for gone after three sweeps, which would close the case on a busy machine.
    const cluster = await deploy({ sharesPostgres: true, env: { ...env, SWEEP_INTERVAL: '2s' } });
    const ahead = await cluster.spawn('scheduler', clockAhead()).printed(/clock is wrong/);
    expect((await cluster.caseOpens('fleet-stalled', 'clock')).happened).toContain(`:${ahead.pid})`);
    await ticksGoOn(cluster);
    ahead.signal('SIGUSR2');
    await eventually(() => expect(statusesOf(cluster)).toEqual(['open', 'closed']));
    await tradeFlows(cluster);
  });

  test('from one moment to the next stops nothing once it is put right', async ({ deploy }) => {
    const cluster = await deploy({ sharesPostgres: true, types: ['web'], env });
    const worker = cluster.spawn('worker', clockAhead(false));
    await ticksGoOn(cluster);
    worker.signal('SIGUSR2');
    await worker.printed(/clock is wrong/);
    worker.signal('SIGUSR2');
    await ticksGoOn(cluster);
    await tradeFlows(cluster);
  });

  test("in web gives payments and webhooks Postgres's time", async ({ deploy }) => {
    const cluster = await deploy({ sharesPostgres: true, types: ['worker'] });
    await cluster.spawn('web', clockAhead()).printed(/clock is wrong/);
    await tradeFlows(cluster);
    expect(await cluster.count("inbox where received_at > now() + interval '1 minute'")).toBe(0);
  });

  test('leaves no schedule an hour ahead, even if an older release planned it', async ({ startLive }) => {
    const fleet = await startLive({ env });
    await fleet.ctx.queues.schedule.removeJobScheduler('watchdog');
    const hourAhead = { every: 500, startDate: Date.now() + 3_600_000 };
    await fleet.ctx.queues.schedule.upsertJobScheduler('watchdog', hourAhead, {
      name: 'watchdog',
      data: { tick: 'watchdog' },
    });
    await ticksGoOn(fleet);
  });
});
