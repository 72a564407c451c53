import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { describe, expect, inject } from 'vitest';
import { UNKNOWN_SKU } from '../../sandbox/erp.ts';
import { product } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { ensurePrograms } from '../../sandbox/stores/programs.ts';
import { backUp, startPostgres } from '../../sandbox/stores/stores.ts';
import { ROLE_NAMES } from '../../workers/roles.ts';
import { prepareTemplate, query } from '../support/databases.ts';
import { dumpOf, placesWith } from '../support/dumps.ts';
import { eventually } from '../support/eventually.ts';
import { failOverPostgres, redisCommand } from '../support/failover.ts';
import { newCode, scratchFile, test, times, tradeFlows } from '../support/fixtures.ts';
import { forgetting } from '../support/forgetting.ts';
import { coversCopy } from '../support/journal.ts';
import { inParallel } from '../support/load.ts';
import { newPerson, shopIsTold } from '../support/people.ts';
import { launch, VIGIA } from '../support/processes.ts';
import { startTcpRelay } from '../support/relay.ts';
import { REWINDS, snapshot } from '../support/rewinds.ts';
import { openTrade } from '../support/trade.ts';

const TIMEOUTS = { PAYMENT_DEADLINE: '10m', CIELO_TIMEOUT: '4s', ERP_TIMEOUT: '4s' };

/** A fleet in this process, which reaches a Postgres server of its own through a relay. */
async function startRewindable({ startLive, onTestFinished }, env) {
  // The servers end after the fleet, which still needs the last of them to stop.
  const endings = [];
  const atEnd = (end) => endings.push(end);
  onTestFinished(() => Promise.all(endings.map((end) => end())));
  const primary = await startPostgres();
  atEnd(primary.remove);
  await prepareTemplate(primary.url);
  const relay = await startTcpRelay(primary.url);
  atEnd(relay.stop);
  const fleet = await startLive({ postgresUrl: relay.url, env: { ...TIMEOUTS, ...env } });
  await eventually(() => coversCopy(fleet));
  return { fleet, stores: { primary, relay, atEnd } };
}

const callsOf = ({ cielo }, kind) => cielo.calls.filter((call) => call.kind === kind).map(({ key }) => key);
const confirmed = async (fleet, trade, fields) => fleet.paymentReaches(await trade.buy(fields), 'confirmed');

async function refundInPart(fleet, trade, payment) {
  await trade.refund(payment, 1000);
  await eventually(async () => (await fleet.payment(payment)).refundedCents === 1000);
}

/** Alerts go one a second, so the notice of closing shows that all before it have gone. */
async function expectOneAlertOfRewind(fleet) {
  const statuses = () => fleet.alertsOf('database-rewound').map(({ status }) => status);
  await fleet.until(() => statuses().includes('closed'));
  expect(statuses()).toEqual(['open', 'closed']);
}

/**
 * Under traffic, takes a copy, lets people act, and goes back to it. `takeCopy` gives the function that goes back.
 * Nothing that they did may be lost, and the fleet must end with nothing for them to do.
 */
async function expectToMendItself(fleet, trade, takeCopy) {
  const [person, fraud] = [newPerson(), newCode()];
  const [older, ofPerson] = [await confirmed(fleet, trade), await confirmed(fleet, trade, person.asPayer)];
  await fleet.pied.save(fraud);
  await Promise.all([fleet.orderReaches(fraud, 'captured'), shopIsTold(fleet, ofPerson)]);
  trade.start();
  await trade.goesOn();
  const goBack = await takeCopy();

  await trade.goesOn();
  await refundInPart(fleet, trade, older);
  await fleet.post(`/v1/orders/${fraud}/dismiss`);
  await fleet.pied.pay(fraud);
  expect((await fleet.post('/v1/privacy/erase', { taxId: person.cpf, reason: 'asked' })).status).toBe(200);
  await fleet.post('/v1/dispatch/hold');
  await trade.goesOn();
  await goBack();

  await trade.goesOn();
  await expectOneAlertOfRewind(fleet);
  expect(fleet.alertsOf('database-rewound')[0].text).toContain('the journal had all of it');
  expect((await fleet.openCases()).map(({ kind }) => kind)).toEqual(['dispatch-held']);
  await fleet.post('/v1/dispatch/release');
  await trade.endsWell();
  expect([(await fleet.order(fraud)).state, fleet.insertsOf(fraud)]).toEqual(['dismissed', []]);
  expect((await trade.refund(older, 1000)).status).toBe(200);
  expect(fleet.cielo.salesOf(older.requestId)[0].voids).toHaveLength(1);
  expect(placesWith(await dumpOf(fleet), person.values)).toEqual([]);
}

test('a restore from over 2,000 calls back mends itself, and a new key for an old purchase charges nothing', async ({
  start,
  onTestFinished,
}) => {
  const fleet = await start({ env: { ERP_LOOKUP_URL: '' } });
  const trade = await openTrade({ onTestFinished }, fleet);
  const oldest = await forgetting(fleet, async () => {
    const first = await Promise.all(times(10, () => trade.buy()));
    trade.start();
    await inParallel(2000, 8, () => trade.buy({ items: [] }));
    await trade.stop();
    await fleet.drain();
    expect(callsOf(fleet, 'sale').length).toBeGreaterThan(2010);
    return first;
  });
  trade.start();
  for (const { id, purchaseId } of oldest)
    expect(await fleet.submit('approved', { purchaseId })).toMatchObject({
      status: 409,
      json: { payment: { id } },
    });
  await trade.goesOn();
  await trade.endsWell();
  await expectOneAlertOfRewind(fleet);
});

const WAYS = { ...REWINDS, "a disk's snapshot, which changes no identity": snapshot };

describe.concurrent('a database that goes back, with Redis intact, mends itself', () => {
  test.for(Object.keys(WAYS))('after %s', async (way, { startLive, onTestFinished }) => {
    const { fleet, stores } = await startRewindable({ startLive, onTestFinished });
    await expectToMendItself(fleet, await openTrade({ onTestFinished }, fleet), () => WAYS[way](stores));
    const [{ signs }] = await fleet.sql('select signs from rewinds order by id');
    expect(signs).toEqual(WAYS[way] === snapshot ? ['journal'] : ['identity', 'journal']);
  });
});

describe.concurrent('a database that lost nothing', () => {
  test('as when a replica that has caught up is promoted, costs no case, alert, doubt or query', async ({
    startLive,
    onTestFinished,
  }) => {
    // A sale that is out for a seventh of its timeout is asked about in any case.
    const { fleet, stores } = await startRewindable({ startLive, onTestFinished }, { CIELO_TIMEOUT: '15s' });
    const trade = await openTrade({ onTestFinished }, fleet);
    const older = await Promise.all(times(10, () => confirmed(fleet, trade)));
    trade.start();
    await trade.goesOn();
    stores.atEnd((await failOverPostgres(stores.primary, stores.relay, { isSilent: false })).remove);
    await trade.goesOn();
    await trade.endsWell();
    expect(fleet.logs()).toContain('the database has moved, and lost nothing');

    // A void is asked about in any case. So is a claim that a stop of Postgres cuts off as it commits.
    const cutOff = await fleet.sql('select request_id from payments where ambiguous_at is not null');
    const voided = await fleet.sql("select request_id from payments where state = 'refunded'");
    const usual = [...cutOff, ...voided].map((row) => row.request_id);
    expect(cutOff.length).toBeLessThan(2);
    expect(callsOf(fleet, 'query').filter((key) => !usual.includes(key))).toEqual([]);
    await Promise.all(older.map((payment) => refundInPart(fleet, trade, payment)));
    fleet.cielo.queryFaults.always({ answer: { status: 500 } });
    await confirmed(fleet, trade);
    expect([
      await fleet.sql('select from cases union all select from rewinds'),
      fleet.alerts.received,
    ]).toEqual([[], []]);
  });

  test.for(['by itself', 'with vigia restored'])(
    'as when it is moved by a dump, goes on %s, and leaves each order as it was',
    async (how, { startLive, onTestFinished }) => {
      // With no lookup, an order in any doubt would need a person.
      const fleet = await startLive({ env: { ...TIMEOUTS, ERP_LOOKUP_URL: '' } });
      await eventually(() => coversCopy(fleet));
      const trade = await openTrade({ onTestFinished }, fleet);
      const rejected = newCode();
      await fleet.pied.save(rejected, {
        ...PAID,
        finalValue: 100,
        products: [product(UNKNOWN_SKU, 'Inversor', 1, 100)],
      });
      const before = await fleet.orderReaches(rejected, 'rejected');
      await fleet.post('/v1/dispatch/hold');
      trade.start();
      await eventually(async () => (await fleet.get('/v1/orders?state=queued')).total >= 5);
      await trade.stop();
      await fleet.stopRoles();
      // Web sends the shop's last events in the workers' stead. One that went after the dump would be a real gap.
      const untold = `select from outbox where channel = 'shop'
        offset (select count(*) from journal where about like 'told %')`;
      await eventually(async () => (await fleet.sql(untold)).length === 0);
      const cases = await fleet.sql('select kind, subject, status from cases order by id');
      await (await backUp(fleet.env.DATABASE_URL))();
      if (how !== 'by itself') expect((await fleet.vigia('restored')).stdout).toContain('nothing to do');

      trade.start();
      await fleet.runRoles(ROLE_NAMES);
      await trade.goesOn();
      expect(await fleet.order(rejected)).toMatchObject({ state: 'rejected', history: before.history });
      expect((await fleet.caseOpens('order-rejected')).happened).toContain(UNKNOWN_SKU);
      expect(await fleet.sql('select kind, subject, status from cases order by id')).toEqual(cases);
      await fleet.post(`/v1/orders/${rejected}/dismiss`);
      await fleet.post('/v1/dispatch/release');
      await trade.endsWell();
      expect(await fleet.sql('select from rewinds')).toEqual([]);
    },
  );
});

describe.concurrent('a database that goes back, with Redis lost', () => {
  test.for([
    ['point-in-time recovery', 'a lookup'],
    ['promoting a replica that lags', 'no lookup'],
  ])(
    'by %s, and with %s, sends nothing twice and voids nothing',
    async ([way, lookup], { startLive, onTestFinished }) => {
      const { fleet, stores } = await startRewindable(
        { startLive, onTestFinished },
        lookup === 'no lookup' && { ERP_LOOKUP_URL: '' },
      );
      const { pied, erp, cielo, ctx } = fleet;
      const [queued, paidSince, fraud, createdSince, unpaid] = times(5, newCode);

      // The copy has an order and a payment that are about to be sent, and a payment that is ambiguous.
      cielo.queryFaults.always({ answer: { status: 500 } });
      const ambiguous = await fleet.pay('lost-answer');
      await fleet.paymentReaches(ambiguous, 'ambiguous');
      await Promise.all([ctx.queues.dispatch.pause(), ctx.queues.authorize.pause()]);
      const pending = await fleet.pay('approved');
      await Promise.all([pied.pay(queued), ...[paidSince, fraud, unpaid].map((code) => pied.save(code))]);
      await Promise.all([fleet.orderReaches(queued, 'queued'), fleet.countReaches('orders', 'captured', 3)]);
      const goBack = await REWINDS[way](stores);

      cielo.queryFaults.always();
      await Promise.all([ctx.queues.dispatch.resume(), ctx.queues.authorize.resume()]);
      await fleet.post(`/v1/orders/${fraud}/dismiss`);
      await Promise.all([paidSince, fraud, createdSince].map((code) => pied.pay(code)));
      const submitForgotten = () => fleet.submit('approved', { purchaseId: 'forgotten' }, 'its-key');
      const { json: forgotten } = await submitForgotten();
      await Promise.all([
        fleet.countReaches('orders', 'delivered', 3),
        fleet.countReaches('payments', 'confirmed', 3),
      ]);

      // Only a failover happens under running workers.
      const isLive = way.includes('replica');
      if (!isLive) await fleet.stopRoles();
      const heardBefore = fleet.shop.received.length;
      await goBack(() => redisCommand(fleet.redis, 'FLUSHALL'));
      if (!isLive) await fleet.runRoles(ROLE_NAMES);
      const rewound = await fleet.caseOpens('database-rewound');

      expect(
        (
          await eventually(async () => {
            const answer = await submitForgotten();
            return answer.status < 300 && answer;
          })
        ).json.id,
      ).toBe(forgotten.id);
      await tradeFlows(fleet);
      await fleet.paymentReaches(forgotten, 'confirmed');
      const sent = [queued, paidSince, createdSince];
      for (const code of sent)
        await fleet.orderReaches(code, lookup === 'a lookup' ? 'delivered' : 'escalated');
      await fleet.orderReaches(fraud, 'escalated');
      await pied.pay(unpaid);
      await fleet.orderReaches(unpaid, 'delivered');

      await fleet.post(`/v1/cases/${rewound.id}/close`);
      await fleet.drain();
      const inDoubt = async () => (await fleet.get('/v1/recovery')).orders.items.map(({ code }) => code);
      expect(new Set(await inDoubt())).toEqual(new Set(lookup === 'a lookup' ? [fraud] : [...sent, fraud]));
      if (lookup === 'no lookup')
        await fleet.vigia(
          'mark-entered',
          scratchFile({ onTestFinished }, erp.ledger.map(({ code }) => code).join('\n')),
        );
      expect(await inDoubt()).toEqual([fraud]);

      // A payment that the shop may have been told anything about waits for a person, who keeps its charge.
      await eventually(async () =>
        (await fleet.get('/v1/recovery')).payments.items.every(({ isCharged }) => isCharged),
      );
      for (const { id } of (await fleet.get('/v1/recovery')).payments.items)
        await fleet.post(`/v1/payments/${id}/confirm`);
      for (const payment of [ambiguous, pending]) await fleet.paymentReaches(payment, 'confirmed');
      await fleet.drain();

      expect([...sent, unpaid, fraud].map((code) => erp.entriesOf(code).length)).toEqual([1, 1, 1, 1, 0]);
      expect([callsOf(fleet, 'sale').length, cielo.standing().length, callsOf(fleet, 'void')]).toEqual([
        4,
        4,
        [],
      ]);
      expect(
        fleet.shop.received.slice(heardBefore).filter(({ json }) => json.type !== 'payment.confirmed'),
      ).toEqual([]);
      // With no lookup, an alert for each order is ahead of that notice.
      if (lookup === 'a lookup') await expectOneAlertOfRewind(fleet);
    },
  );

  test("to a disk's snapshot, is known only by vigia restored", async ({ startLive, onTestFinished }) => {
    const { fleet, stores } = await startRewindable({ startLive, onTestFinished }, { ERP_LOOKUP_URL: '' });
    const goBack = await snapshot(stores);
    const code = newCode();
    await fleet.pied.pay(code);
    await fleet.orderReaches(code, 'delivered');
    await fleet.stopRoles();
    await goBack(() => redisCommand(fleet.redis, 'FLUSHALL'));
    expect((await fleet.vigia('doctor')).stdout).toMatch(/ok +Restore +no sign/);
    expect((await fleet.vigia('restored')).stdout).toContain('declared that the database was restored');
    await fleet.runRoles(ROLE_NAMES);
    await fleet.orderReaches(code, 'escalated');
    expect((await fleet.caseOpens('database-rewound')).happened).toMatch(/declared/);
    expect(fleet.erp.entriesOf(code)).toHaveLength(1);
  });

  test('is not what a restart, a crash or an emptied Redis is taken for', async ({
    startLive,
    onTestFinished,
  }) => {
    const { fleet, stores } = await startRewindable({ startLive, onTestFinished });
    const restarted = (signal) => () => stores.primary.stop(signal).then(stores.primary.start);
    for (const upset of [
      restarted('SIGINT'),
      restarted('SIGQUIT'),
      () => redisCommand(fleet.redis, 'FLUSHALL'),
    ]) {
      await tradeFlows(fleet);
      await upset();
    }
    await tradeFlows(fleet);
    expect(await fleet.sql('select from rewinds')).toEqual([]);
  });
});

describe.concurrent("the backup page's commands, for a plain role", () => {
  /** Gives a cluster that is running, and the function that runs the page's block which has a command. */
  async function startPlain({ deploy, onTestFinished }, { mayReadIdentity }) {
    const [server, name] = [inject('postgresUrl'), `plain_${randomUUID().replaceAll('-', '')}`];
    await query(server, `create role ${name} login password 'plain'`);
    await query(server, `create database ${name} owner ${name}`);
    const url = Object.assign(new URL(server), { pathname: name });
    if (!mayReadIdentity)
      await query(url.href, 'revoke all on function pg_control_system, pg_walfile_name from public');
    const databaseUrl = Object.assign(url, { username: name, password: 'plain' }).href;
    const cluster = await deploy({ types: [], databaseUrl, env: { ERP_LOOKUP_URL: '', ERP_TIMEOUT: '10s' } });
    await cluster.migrate();

    const folder = dirname(scratchFile({ onTestFinished }, ''));
    const blocks = [...readFileSync('docs/operating/backup.md', 'utf8').matchAll(/```sh\n([^`]+)```/g)].map(
      ([, block]) => block,
    );
    async function follow(command) {
      const script = `cd "$1"; vigia() { "$NODE" "$VIGIA" "$@"; }\n${blocks.find((block) => block.includes(command))}`;
      const PATH = ensurePrograms().postgres + delimiter + process.env.PATH;
      const run = launch('sh', ['-ec', script, 'sh', folder], {
        ...cluster.env,
        PATH,
        VIGIA,
        NODE: process.execPath,
      });
      expect([await run.exited, run.stderr]).toEqual([0, '']);
      return run.stdout;
    }

    await cluster.start('web', 'worker');
    await eventually(async () => Boolean((await cluster.get('/v1/status')).lastPollAt));

    await eventually(() => coversCopy(cluster));
    const killAll = () => Promise.all([...cluster.processes].map(({ kill }) => kill()));
    const rewinds = () => cluster.sql('select signs, is_covered from rewinds');
    return { cluster, folder, follow, killAll, rewinds };
  }

  test('move the database at no cost, and restore it with nothing left to do', async ({
    deploy,
    onTestFinished,
  }) => {
    const { cluster, follow, killAll, rewinds } = await startPlain(
      { deploy, onTestFinished },
      { mayReadIdentity: true },
    );
    await killAll();
    await follow('pg_dump');
    expect(await follow('pg_restore')).toContain('nothing to do');
    expect(await rewinds()).toEqual([]);

    await cluster.start('web', 'worker');
    await tradeFlows(cluster);
    await killAll();
    expect(await follow('pg_restore')).toMatch(/the journal had all of it.*payments 1, orders 1/);
    expect(await rewinds()).toEqual([{ signs: ['identity', 'journal'], is_covered: true }]);
  });

  test("mend a restore with Redis lost, though the role may not read the cluster's identity", async ({
    deploy,
    onTestFinished,
  }) => {
    const { cluster, folder, follow, killAll, rewinds } = await startPlain(
      { deploy, onTestFinished },
      { mayReadIdentity: false },
    );
    await follow('pg_dump');
    const code = newCode();
    await cluster.pied.pay(code);
    await cluster.orderReaches(code, 'delivered');
    await killAll();
    await cluster.flushRedis();
    await follow('pg_restore');
    expect(await rewinds()).toEqual([{ signs: ['identity'], is_covered: false }]);

    await cluster.start('web', 'worker');
    await cluster.orderReaches(code, 'escalated');
    writeFileSync(`${folder}/erp-orders.csv`, `Pedido;Cliente\n${code};Cliente Exemplo\n`);
    expect(await follow('mark-entered')).toContain('Marked 1');
    await tradeFlows(cluster);
    expect([(await cluster.order(code)).state, cluster.erp.entriesOf(code).length]).toEqual(['delivered', 1]);
  });
});
