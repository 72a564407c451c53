import { describe, expect } from 'vitest';
import { connectorErp } from '../../src/adapters/erp/connector/connector.ts';
import { eventually } from '../support/eventually.ts';
import { newCode, scratchFile, test, times } from '../support/fixtures.ts';
import { vigia } from '../support/processes.ts';

const KEY = 'the-connectors-own-key';

/** A connector for the sandbox's ERP. Each of `bad` runs first, for an order whose notes say "bad". */
const connectorWith = (bad = {}) => `
  export default function ({ env, call }) {
    const headers = { Authorization: 'Bearer ' + env.ERP_TOKEN };
    return {
      async prepare(order, { preview }) {
        if (order.pied?.notes === 'bad') { ${bad.prepare ?? ''} }
        const body = { code: order.code, seller: order.pied.responsible, login: env.MY_LOGIN, preview };
        return { request: { method: 'POST', url: env.ERP_URL, headers, body: JSON.stringify(body) } };
      },
      readInsert({ status, text }) {
        if (text.includes('bad')) { ${bad.readInsert ?? ''} }
        return status === 201 ? { kind: 'inserted', erpId: JSON.parse(text).id } : { kind: 'rejected' };
      },
      async lookUp(code) {
        const { status, text } = await call({ method: 'GET', url: env.ERP_URL + '/' + code, headers });
        if (text.includes('bad')) { ${bad.lookUp ?? ''} }
        if (status !== 200 && status !== 404) throw new Error('HTTP ' + status);
        return { kind: status === 200 ? 'found' : 'not-found' };
      },
    };
  }`;

const envFor = (context, source) => ({
  ERP_CONNECTOR: scratchFile(context, source, 'connector.mjs'),
  MY_LOGIN: KEY,
  ORDER_STUCK_AFTER: '3s',
});

async function pay(fleet, fields, code = newCode()) {
  await fleet.pied.pay(code, fields);
  return code;
}

async function othersArriveOnce(fleet) {
  const codes = await Promise.all(times(3, () => pay(fleet)));
  for (const code of codes) await fleet.orderReaches(code, 'delivered');
  expect(codes.map((code) => fleet.insertsOf(code).length)).toEqual([1, 1, 1]);
}

const MISDEEDS = [
  ['throws', `throw new Error('no luck with ' + env.MY_LOGIN)`, 'no luck with ***'],
  ['hangs', 'return new Promise(() => {})', 'hung'],
  ['gives nonsense', 'return { request: 7, kind: "maybe" }', 'makes no sense'],
  ['never yields', 'for (;;);', /hung|blocked/],
  ['exits', 'process.exit(3)', 'exited'],
];

describe.concurrent('a connector', () => {
  test.for(MISDEEDS)(
    'that %s in prepare holds up only that order, under a case that says why',
    async ([, prepare, words], { start, onTestFinished }) => {
      const fleet = await start({
        env: { ...envFor({ onTestFinished }, connectorWith({ prepare })), INQUIRY_GRACE: '1m' },
      });
      const bad = await pay(fleet, { notes: 'bad' });
      await eventually(async () => expect((await fleet.order(bad)).lastAnswer).toMatch(words));
      await othersArriveOnce(fleet);
      await fleet.caseOpens('order-stuck', bad);
      expect(fleet.insertsOf(bad)).toEqual([]);
      expect(fleet.logs()).not.toContain(KEY);
    },
  );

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

  test.for(MISDEEDS)(
    'that %s on the answer has the order asked about, and not sent again',
    async ([, readInsert], { start, onTestFinished }) => {
      const fleet = await start({ env: envFor({ onTestFinished }, connectorWith({ readInsert })) });
      const bad = newCode();
      fleet.erp.inserts.plan(bad, { answer: { status: 201, body: 'bad' }, takesEffect: true });
      await pay(fleet, {}, bad);
      await fleet.orderReaches(bad, 'delivered');
      await othersArriveOnce(fleet);
      expect([await fleet.statesOf(bad), fleet.insertsOf(bad).length]).toEqual([
        expect.arrayContaining(['ambiguous']),
        1,
      ]);
    },
  );

  test.for(MISDEEDS.slice(0, 3))(
    'that %s in its lookup sends nothing for that order',
    async ([, lookUp, words], { start, onTestFinished }) => {
      const fleet = await start({ env: envFor({ onTestFinished }, connectorWith({ lookUp })) });
      const bad = newCode();
      fleet.erp.lookups.always((code) =>
        code === bad ? { answer: { status: 404, body: 'bad' } } : undefined,
      );
      await pay(fleet, {}, bad);
      await eventually(async () => expect((await fleet.order(bad)).lastAnswer).toMatch(words));
      await othersArriveOnce(fleet);
      expect(fleet.insertsOf(bad)).toEqual([]);
    },
  );

  test('whose stray error and console hold its secret leaks neither, and the process lives', async ({
    start,
    onTestFinished,
  }) => {
    const prepare = `console.log(env.MY_LOGIN); Promise.reject(new Error('stray ' + env.MY_LOGIN));`;
    const env = { ...envFor({ onTestFinished }, connectorWith({ prepare })), LOG_LEVEL: 'debug' };
    const fleet = await start({ env, apart: ['dispatch'] });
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
    await eventually(
      async () => (await fleet.sql('select from orders where due_at is not null')).length === 2,
    );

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
    ['is not there', undefined, 'Cannot find'],
    ['does not parse', 'export default function (', 'Unexpected'],
    ['exports no function', 'export const connector = 1', 'default export'],
    ['lacks readInsert', 'export default () => ({ prepare() {} })', 'readInsert'],
    [
      'misses a setting',
      `export default ({ env }) => { throw new Error('APP_ID is unset, ' + env.MY_LOGIN) }`,
      'APP_ID is unset, ***',
    ],
  ])('that %s stops the process at start, by name', async ([, source, words], { onTestFinished }) => {
    const env = source ? envFor({ onTestFinished }, source) : { ERP_CONNECTOR: './absent.mjs' };
    const stores = { DATABASE_URL: 'postgres://127.0.0.1:1/none', REDIS_URL: 'redis://127.0.0.1:1' };
    const { code, stderr } = await vigia(['worker'], { ...stores, ...env });
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining(`ERP_CONNECTOR "${env.ERP_CONNECTOR}" could not be loaded`),
    ]);
    expect(stderr).toContain(words);
  });
});
