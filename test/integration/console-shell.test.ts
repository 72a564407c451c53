import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect } from 'vitest';
import { LOGIN } from '../../sandbox/world.ts';
import { examine } from '../../src/health/doctor/doctor.ts';
import { recordExport } from '../../src/platform/history/exports.ts';
import { createApp } from '../../src/web/app.ts';
import { basic, clientOf } from '../support/client.ts';
import { textOf } from '../support/english.ts';
import { newCode, sharedFleet, test } from '../support/fixtures.ts';
import { buttonOn } from '../support/forms.ts';
import { NO_PAYMENTS } from '../support/paid-orders.ts';
import { endedOrder, endedPayment, newPerson } from '../support/people.ts';
import { everyRoute } from '../support/routes.ts';

const fleet = await sharedFleet({ env: { OPERATORS: `${LOGIN},João:sandbox` } });
const NO_ORDERS = {
  ALERT_WEBHOOK_URL: '',
  PAYMENT_ALERT_WEBHOOK_URL: fleet.env.ALERT_WEBHOOK_URL,
  PIED_WEBHOOK_SECRET: '',
  PIED_API_TOKEN: '',
  ERP_URL: '',
  ERP_LOOKUP_URL: '',
};
const AS_JOAO = { authorization: basic('João:sandbox') };

const read = async (path, web = fleet) => textOf((await web.request('GET', `/console${path}`)).text);
const audit = async (query = '') => (await fleet.get(`/v1/audit?limit=500&${query}`)).items;

async function refusedOrder() {
  const code = newCode();
  fleet.erp.inserts.plan(code, { answer: { status: 422, body: `sem produto ${'x'.repeat(code % 100)}` } });
  await fleet.pied.pay(code);
  await fleet.caseOpens('order-rejected', code);
  return code;
}

// These come first, while the database has no order or payment.
describe('an installation with one wing', () => {
  const WINGS = [
    {
      name: 'Orders',
      env: NO_ORDERS,
      words: /\b(orders?|ERP|PIED|webhooks?|Events)\b/i,
      page: '/events',
      store: refusedOrder,
    },
    {
      name: 'Payments',
      env: NO_PAYMENTS,
      words: /\b(payments?|Statements?|acquirer|purchase)\b/i,
      page: '/statements',
      store: async () => (await fleet.pay('approved')).purchaseId,
    },
  ];

  test.for(WINGS)(
    'shows nothing of $name, and keeps their routes and metrics',
    async ({ name, env, words, page }) => {
      const web = await fleet.runWeb(env);
      for (const path of ['', '/search?q=1', '/cases', '/audit', '/recovery', '/privacy'])
        expect
          .soft((await read(path, web)).replace(/normalize, upsert[^|]*|in any order/, ''), path)
          .not.toMatch(words);
      const list = name.toLowerCase();
      const statusOf = async (path) => (await web.request('GET', path)).status;
      expect(await Promise.all([`/console/${list}`, `/console${page}`, `/v1/${list}`].map(statusOf))).toEqual(
        [404, 404, 200],
      );
      expect((await web.request('GET', '/metrics')).text).toContain(`vigia_${list}{`);
      const said = (await examine(web.ctx)).filter((check) => check.status !== 'ok' || check.name === name);
      expect(
        said.filter((check) => check.name !== 'Processes' && words.test(`${check.name} ${check.detail}`)),
      ).toEqual([{ name, status: 'ok', detail: 'are off' }]);
      await web.stop();
    },
  );

  test.for(WINGS)(
    'still shows the $name that it stored before, and says that they are off',
    async ({ name, env, store }) => {
      const key = await store();
      const web = await fleet.runWeb(env);
      expect(await read('', web)).toContain(`${name} | are switched off`);
      for (const path of [`/${name.toLowerCase()}`, `/search?q=${key}`])
        expect(await read(path, web)).toContain(`| ${key} |`);
      expect(await examine(web.ctx)).toContainEqual({
        name,
        status: 'warn',
        detail: expect.stringContaining('has records'),
      });
      await web.stop();
    },
  );
});

test.for([
  ['orders', NO_ORDERS, /\b(orders?|ERP|PIED|Events)\b/i],
  ['payments', NO_PAYMENTS, /\b(payments?|purchase)\b/i],
])('with no %s, finding and erasing a person says nothing of them', async ([, env, words], { start }) => {
  const [own, person] = [await start({ env }), newPerson()];
  await (env === NO_ORDERS ? endedPayment(own, person.asPayer) : endedOrder(own, person.asCustomer));
  await own.drain();
  const { text } = await own.request('POST', '/console/privacy', {
    body: `by=taxId&value=${person.cpf}`,
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
  });
  const { json } = await own.post('/v1/privacy/erase', { taxId: person.cpf, reason: 'request 41' });
  const pages = `${textOf(text)} ${await read(`/privacy/erasures/${json.id}`, own)}`;
  expect(pages).toMatch(/Erase for good.*Personal data erased/);
  expect(pages).not.toMatch(words);
});

describe('a page that was shown to someone else', () => {
  const postsOf = () =>
    everyRoute(fleet.ctx)
      .filter(([method, path]) => method === 'POST' && /^\/console\/(?!log)/.test(path))
      .map(([, path]) => path.replace(/:\w+/, '1'));

  test('is refused at every address that takes a form or a file, and nothing is recorded', async () => {
    const before = await audit();
    const upload = new FormData();
    upload.append('shownTo', 'admin');
    upload.append('file', new Blob(['a;b']), 'a.csv');
    for (const path of postsOf()) {
      const body = /statements$|erp-export$/.test(path)
        ? upload
        : new URLSearchParams({ shownTo: 'admin', reason: 'mine' });
      const answer = await fetch(fleet.url + path, { method: 'POST', body, headers: AS_JOAO });
      expect([answer.status, await answer.text()], path).toEqual([
        409,
        expect.stringMatching(/shown to admin.*logged in as João/),
      ]);
    }
    expect(await audit()).toEqual(before);
  });

  test('can be told, since every form that acts names its operator', async () => {
    const paths = ['', `/orders/${await refusedOrder()}`, '/payments', '/statements', '/proof', '/privacy'];
    for (const path of paths) {
      const { text } = await fleet.request('GET', `/console${path}`);
      const forms = text
        .match(/<form[^>]*method="post"[^>]*><[^>]*>/g)
        .filter((form) => !form.includes('/logout'));
      expect(
        forms.filter((form) => !form.includes('name="shownTo" value="admin"')),
        path,
      ).toEqual([]);
    }
  });
});

test("a press that comes after a colleague's shows who did what, the card, and the reason that was typed", async () => {
  const code = await refusedOrder();
  const press = await buttonOn(
    fleet,
    '/console/cases?kind=order-rejected',
    `/console/orders/${code}/dismiss`,
  );
  await fleet.request('POST', `/v1/orders/${code}/dismiss`, {
    body: { reason: 'the customer gave up' },
    headers: AS_JOAO,
  });
  const { status, text } = await press();
  expect(status).toBe(409);
  expect(textOf(text)).toMatch(
    new RegExp(
      `"Dismiss", by João.*the customer gave up.*you typed: \\| a test.*${code}.*Closed by \\| João`,
    ),
  );
});

test('the audit finds an operator whatever the case or accents, and says when it knows no such name', async () => {
  await fleet.request('POST', '/v1/poll', { body: {}, headers: AS_JOAO });
  for (const name of ['João', 'joao', 'JOÃO ', 'joa\u0303o']) {
    const found = await audit(`operator=${encodeURIComponent(name)}`);
    expect([...new Set(found.map(({ operator }) => operator))], name).toEqual(['João']);
  }
  expect(await read('/audit?operator=joana')).toMatch(/has nobody named "joana".*these names.*João/);
  expect(await read('/audit?operator=joao&to=2020-01-01')).toContain(
    'No entry of the audit matches these filters.',
  );
});

test('Bull Board shows the workers that run, and says so once none does', async () => {
  const hasWorkers = async () =>
    new Set((await fleet.get('/queues/api/queues')).queues.map((queue) => queue.hasWorkers));
  expect(await hasWorkers()).toEqual(new Set([true]));
  expect((await fleet.get('/queues/api/queues/dispatch/workers')).workers).toMatchObject([{ addr: 'test' }]);
  await fleet.stopRoles();
  expect(await hasWorkers()).toEqual(new Set([false]));
});

test('a press that reports success and has recorded nothing is not called done', async () => {
  const run = async (ctx) => {
    await recordExport(ctx, 'orders', {}, 'admin');
    return { tone: 'good', words: 'Done.' };
  };
  const features = {
    ...fleet.ctx.features,
    posts: [{ path: '/idle', role: 'viewer', reason: 'optional', run }],
  };
  const server = createServer();
  server.on('request', createApp({ ...fleet.ctx, features }, {}, server)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  await fleet.advance(1);
  const web = clientOf(`http://127.0.0.1:${server.address().port}`, fleet);
  const { status, text } = await web.request('POST', '/console/idle').finally(() => server.close());
  expect([status, text]).toEqual([409, expect.stringContaining('That changed nothing.')]);
});
