import { describe, expect } from 'vitest';
import { wire } from '../../cli/wiring.ts';
import { connectorErp } from '../../src/adapters/erp/connector/connector.ts';
import { connectorWith, envFor, KEY, pay } from '../support/connectors.ts';
import { eventually } from '../support/eventually.ts';
import { newCode, scratchFile, test } from '../support/fixtures.ts';
import { vigia } from '../support/processes.ts';

const NO_STORES = { DATABASE_URL: 'postgres://127.0.0.1:1/none', REDIS_URL: 'redis://127.0.0.1:1' };

describe('a connector', () => {
  test('whose thread one order has blocked does the work that came meanwhile on its next thread', async ({
    onTestFinished,
  }) => {
    const erp = await connectorErp({
      name: scratchFile({ onTestFinished }, connectorWith({ prepare: 'for (;;);' }), 'connector.mjs'),
      environment: { ERP_URL: 'http://127.0.0.1/orders' },
      limit: { name: 'erp', timeout: 1000 },
    });
    onTestFinished(erp.close);
    const prepare = (notes) => erp.prepare(undefined, { code: newCode(), pied: { notes } }, {});

    expect((await prepare('bad')).kind).toBe('failed');
    const answer = { kind: 'answered', status: 201, headers: {}, text: '{"id":"7"}' };
    expect(await Promise.all([prepare('good'), erp.readInsert(answer)])).toMatchObject([
      { kind: 'ready' },
      { kind: 'inserted', erpId: '7' },
    ]);
  });

  test('whose stray error and console hold its secret leaks neither, and the process lives', async ({
    startLive,
    onTestFinished,
  }) => {
    const prepare = `console.log(env.MY_LOGIN); Promise.reject(new Error('stray ' + env.MY_LOGIN));`;
    const env = { ...envFor({ onTestFinished }, connectorWith({ prepare })), LOG_LEVEL: 'debug' };
    const fleet = await startLive({ env, apart: ['dispatch'] });
    const code = await pay(fleet, { notes: 'bad', responsible: 'Vendedor Exemplo' });
    await fleet.orderReaches(code, 'delivered');
    const [worker] = fleet.processes;
    await eventually(() =>
      expect(worker.stderr).toMatch(/^(?=.*connector: \*\*\*)(?=.*nothing caught: stray \*\*\*)/s),
    );
    const page = await fleet.request('GET', `/console/orders/${code}`);
    expect([worker.alive, worker.stdout + worker.stderr + page.text]).toEqual([
      true,
      expect.not.stringContaining(KEY),
    ]);
    expect(fleet.erp.ledger[0].body).toEqual({
      code,
      seller: 'Vendedor Exemplo',
      login: KEY,
      preview: false,
    });
  });

  test('is previewed by the command, the page and the doctor, with its secrets masked and nothing sent', async ({
    start,
    onTestFinished,
  }) => {
    const fleet = await start({
      env: envFor({ onTestFinished }, connectorWith({ prepare: `return { rejected: 'Not for us' }` })),
    });
    await fleet.post('/v1/dispatch/hold');
    const [bad, code] = [await pay(fleet, { notes: 'bad' }), await pay(fleet)];
    await fleet.countReaches('orders', 'queued', 2);
    const [shown, refused, doctor] = await Promise.all([
      fleet.vigia('preview', code),
      fleet.vigia('preview', bad),
      fleet.vigia('doctor'),
    ]);
    const page = (await fleet.request('GET', `/console/orders/${code}`)).text;
    for (const text of [shown.stdout, page.replaceAll('&quot;', '"')]) {
      expect(text).toMatch(/authorization: \*\*\*.*"login": "\*\*\*",\s+"preview": true/s);
      expect(text).not.toMatch(new RegExp(`${KEY}|${fleet.erp.token}`));
    }
    expect([refused.code, refused.stderr]).toEqual([
      1,
      expect.stringContaining('would be refused: Not for us'),
    ]);
    expect(doctor.stdout).toMatch(/ok +ERP lookup.*\n.*ERP request/);
    expect(fleet.erp.ledger).toEqual([]);
  });

  test.for([
    ['does not parse', 'export default function (', 'Unexpected'],
    ['exports no function', 'export const connector = 1', 'default export'],
    ['lacks readInsert', 'export default () => ({ prepare() {} })', 'readInsert'],
    [
      'misses a setting',
      `export default ({ env }) => { throw new Error('APP_ID is unset, ' + env.MY_LOGIN) }`,
      'APP_ID is unset, ***',
    ],
  ])('that %s cannot be loaded, and is named', async ([, source, words], { onTestFinished }) => {
    const env = envFor({ onTestFinished }, source);
    const { message } = await wire({ ...NO_STORES, ...env }).catch((error) => error);
    expect(message).toContain(`ERP_CONNECTOR "${env.ERP_CONNECTOR}" could not be loaded`);
    expect(message).toContain(words);
  });

  test('that cannot be loaded stops the process at start, by name', async () => {
    expect(await vigia(['worker'], { ...NO_STORES, ERP_CONNECTOR: './absent.mjs' })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/ERP_CONNECTOR ".\/absent.mjs" could not be loaded.*Cannot find/s),
    });
  });
});
