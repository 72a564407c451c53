import { readFileSync } from 'node:fs';
import { describe, expect, inject } from 'vitest';
import { WEB_POOL_SIZE } from '../../src/web/server.ts';
import { poolFor, ROLE_NAMES } from '../../workers/roles.ts';
import { basic } from '../support/client.ts';
import { createDatabase, query } from '../support/databases.ts';
import { eventually } from '../support/eventually.ts';
import { newCode, test } from '../support/fixtures.ts';
import { vigia } from '../support/processes.ts';

const { version, engines } = JSON.parse(readFileSync('package.json', 'utf8'));
const manual = readFileSync('docs/operating/deployment.md', 'utf8');

test('--version needs no setting', async () => {
  expect(await vigia(['--version'])).toMatchObject({ code: 0, stdout: `${version}\n` });
});

describe('once a later release has migrated', () => {
  const MIGRATE_LATER = "insert into kysely_migration values ('999-later', '2999-01-01T00:00:00.000Z')";

  test('migrate refuses, and names the migration', async () => {
    const DATABASE_URL = await createDatabase(inject('postgresUrl'));
    await query(DATABASE_URL, MIGRATE_LATER);
    expect(await vigia(['migrate'], { DATABASE_URL, REDIS_URL: 'redis://127.0.0.1:1' })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('cannot run under 999-later'),
    });
  });

  test('a worker sends no order and no sale, and says why', async ({ startLive }) => {
    const fleet = await startLive();
    await fleet.sql(MIGRATE_LATER);
    await Promise.all([fleet.pied.pay(newCode()), fleet.pay('approved')]);
    const refusedIn = (queue) =>
      new RegExp(`"queue":"${queue}".*older release than the schema`).test(fleet.logs());
    await eventually(() => refusedIn('dispatch') && refusedIn('authorize'));
    expect([fleet.erp.ledger, fleet.cielo.calls]).toEqual([[], []]);
  });
});

test("while they are rotated, both of PIED's secrets and both of an operator's passwords work", async ({
  start,
}) => {
  const fleet = await start({
    env: { PIED_WEBHOOK_SECRET: 'sandbox,new', OPERATORS: 'admin:sandbox,admin:new' },
  });
  const statusesWith = async (secret) => [
    (await fleet.webhook({ event: 'budget.updated' }, secret)).status,
    (await fleet.request('GET', '/v1/status', { headers: { authorization: basic(`admin:${secret}`) } }))
      .status,
  ];
  expect(await Promise.all(['sandbox', 'new', 'other'].map(statusesWith))).toEqual([
    [200, 200],
    [200, 200],
    [401, 401],
  ]);
});

test('an order that meets a token which the ERP has revoked waits, and goes once under the new one', async ({
  start,
}) => {
  const fleet = await start({ without: ['dispatch'] });
  const stopOld = await fleet.runRoles(['dispatch'], { ERP_TOKEN: 'revoked', ERP_LOOKUP_URL: '' });
  const code = newCode();
  await fleet.pied.pay(code);
  await fleet.until(async () => expect((await fleet.order(code)).lastAnswer).toContain('401'));
  await stopOld();
  await fleet.runRoles(['dispatch']);
  await fleet.orderReaches(code, 'delivered');
  expect(fleet.erp.entriesOf(code)).toHaveLength(1);
});

describe('the Heroku page', () => {
  test('scales to what Basic dynos and a database of 20 connections allow, with room for a command', () => {
    const lines = [...manual.matchAll(/heroku ps:scale ([\w= ]+)/g)].map(([, line]) =>
      line.split(' ').map((pair) => pair.split('=')),
    );
    expect(lines.length).toBeGreaterThan(0);
    for (const counts of lines) {
      const pools = counts
        .filter(([type]) => type !== 'web')
        .map(([type, count]) => count * poolFor(type === 'worker' ? ROLE_NAMES : [type]).poolSize);
      expect(counts.filter(([, count]) => count > 1)).toEqual([]);
      expect(pools.reduce((sum, size) => sum + size, WEB_POOL_SIZE + 2)).toBeLessThanOrEqual(18);
    }
  });

  test('has a command from a laptop insist on TLS, which this server lacks', async () => {
    const [, name, value] = /env (DYNO)=(\w+)/.exec(manual);
    const env = {
      DATABASE_URL: await createDatabase(inject('postgresUrl')),
      REDIS_URL: 'redis://127.0.0.1:1',
      [name]: value,
    };
    expect((await vigia(['migrate'], env)).stderr).toContain('does not support SSL');
  });

  // Heroku takes the newest line that `engines` allows, up to the long-term release that it recommends.
  test("gets no Node newer than the one that CI tests, and may get the Dockerfile's", () => {
    const lines = engines.node.split('||').map((range) => /^ *\^(\d+)[\d. ]*$/.exec(range)[1]);
    expect(lines.at(-1)).toBe(/^lts=(\d+)$/m.exec(readFileSync('.ci/run', 'utf8'))[1]);
    expect(lines).toContain(/FROM node:(\d+)/.exec(readFileSync('Dockerfile', 'utf8'))[1]);
  });
});
