import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { describe, expect } from 'vitest';
import { ensurePrograms } from '../../sandbox/stores/programs.ts';
import { startPostgres } from '../../sandbox/stores/stores.ts';
import { ROLE_NAMES } from '../../workers/roles.ts';
import { prepareTemplate, query } from '../support/databases.ts';
import { eventually } from '../support/eventually.ts';
import { redisCommand } from '../support/failover.ts';
import { newCode, scratchFile, test, times, tradeFlows } from '../support/fixtures.ts';
import { launch, VIGIA } from '../support/processes.ts';
import { startTcpRelay } from '../support/relay.ts';
import { REWINDS, snapshot } from '../support/rewinds.ts';

const TIMEOUTS = { PAYMENT_DEADLINE: '10m', CIELO_TIMEOUT: '4s', ERP_TIMEOUT: '10s' };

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
  return { fleet, stores: { primary, relay, atEnd, databaseUrl: fleet.env.DATABASE_URL } };
}

/** `pg_restore` needs no server of its own. */
async function startRestorable({ startLive }, env) {
  const fleet = await startLive({ env: { ...TIMEOUTS, ...env } });
  return { fleet, stores: { databaseUrl: fleet.env.DATABASE_URL } };
}

const callsOf = ({ cielo }, kind) => cielo.calls.filter((call) => call.kind === kind).map(({ key }) => key);

// The way and Redis decide which sign shows, and Redis and the lookup decide what follows. Each such pair is here.
const CASES = [
  ['pg_restore', 'kept', 'a lookup'],
  ['pg_restore', 'lost', 'no lookup'],
  ['point-in-time recovery', 'kept', 'no lookup'],
  ['point-in-time recovery', 'lost', 'a lookup'],
  ['promoting a replica that lags', 'kept', 'a lookup'],
  ['promoting a replica that lags', 'lost', 'no lookup'],
];

describe('a database that goes back', () => {
  test.for(CASES)(
    'by %s, with Redis %s and %s, sends nothing twice and voids nothing',
    async ([way, redis, lookup], { startLive, onTestFinished }) => {
      const { fleet, stores } = await (way === 'pg_restore' ? startRestorable : startRewindable)(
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
      if (redis === 'lost') await redisCommand(fleet.redis, 'FLUSHALL');
      const heardBefore = fleet.shop.received.length;
      await goBack();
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
      // Alerts go one a second, so the notice of closing shows that all before it have gone.
      const statuses = () => fleet.alertsOf('database-rewound').map(({ status }) => status);
      await eventually(() => statuses().includes('closed'));
      expect(statuses()).toEqual(['open', 'closed']);
    },
  );

  test.for(['kept', 'lost'])(
    "to a disk's snapshot, with Redis %s, is known by its calls or else by vigia restored",
    async (redis, { startLive, onTestFinished }) => {
      const { fleet, stores } = await startRewindable({ startLive, onTestFinished }, { ERP_LOOKUP_URL: '' });
      const goBack = await snapshot(stores);
      const code = newCode();
      await fleet.pied.pay(code);
      await fleet.orderReaches(code, 'delivered');
      await fleet.stopRoles();
      if (redis === 'lost') await redisCommand(fleet.redis, 'FLUSHALL');
      await goBack();
      if (redis === 'lost') {
        expect((await fleet.vigia('doctor')).stdout).toMatch(/ok +Restore +no sign/);
        expect((await fleet.vigia('restored')).stdout).toContain('declared that the database was restored');
      }
      await fleet.runRoles(ROLE_NAMES);
      await fleet.orderReaches(code, 'escalated');
      expect((await fleet.caseOpens('database-rewound')).happened).toMatch(
        redis === 'kept' ? /forgotten calls/ : /declared/,
      );
      expect(fleet.erp.entriesOf(code)).toHaveLength(1);
    },
  );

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

  test.for(['may', 'may not'])(
    "by the backup page's commands is noticed by a plain role, which %s read the cluster's identity",
    async (may, { deploy, onTestFinished }) => {
      const cluster = await deploy({ types: [], env: { ERP_LOOKUP_URL: '', ERP_TIMEOUT: '10s' } });
      await cluster.sql("create role plain login password 'plain'");
      await cluster.sql('create database own owner plain');
      const url = Object.assign(new URL(cluster.postgres.url), { pathname: 'own' });
      if (may === 'may not')
        await query(url.href, 'revoke all on function pg_control_system, pg_walfile_name from public');
      cluster.env.DATABASE_URL = Object.assign(url, { username: 'plain', password: 'plain' }).href;
      await cluster.migrate();

      const folder = dirname(scratchFile({ onTestFinished }, ''));
      const blocks = [...readFileSync('docs/backup.md', 'utf8').matchAll(/```sh\n([^`]+)```/g)].map(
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
      await follow('pg_dump');
      const code = newCode();
      await cluster.pied.pay(code);
      await cluster.orderReaches(code, 'delivered');
      await Promise.all([...cluster.processes].map(({ kill }) => kill()));
      await cluster.flushRedis();
      await follow('pg_restore');
      expect(await query(cluster.env.DATABASE_URL, 'select signs from rewinds')).toEqual([
        { signs: ['identity'] },
      ]);

      await cluster.start('web', 'worker');
      await cluster.orderReaches(code, 'escalated');
      writeFileSync(`${folder}/erp-orders.csv`, `Pedido;Cliente\n${code};Cliente Exemplo\n`);
      expect(await follow('mark-entered')).toContain('Marked 1');
      await tradeFlows(cluster);
      expect([(await cluster.order(code)).state, cluster.erp.entriesOf(code).length]).toEqual([
        'delivered',
        1,
      ]);
    },
  );
});
