import { readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { LOGIN, SHOP_TOKEN } from '../../sandbox/world.ts';
import { FEATURES } from '../../src/features.ts';
import { ENDPOINTS } from '../docs/routes.ts';
import { basic } from '../support/client.ts';
import { eventually } from '../support/eventually.ts';
import { newCode, sharedFleet, test, times } from '../support/fixtures.ts';
import { everyRoute, OPEN_PATHS, SHOP_ROUTES } from '../support/routes.ts';

const fleet = await sharedFleet({ env: { LOCALE: 'pt-BR', ALERT_WEBHOOK_URL: '' } });

const SHARED_ROUTES = [
  'POST /v1/payments/:id/refunds',
  'POST /v1/payments/:id/capture',
  'POST /v1/payments/:id/cancel',
  'GET /openapi.json',
];

const ROUTES = everyRoute(fleet.ctx)
  .filter(([, path]) => !OPEN_PATHS.includes(path))
  .map(([method, path]) => ({
    method,
    path: path.replace(/:\w+/g, '1'),
    caller: path.startsWith('/webhooks')
      ? 'pied'
      : SHOP_ROUTES.includes(`${method} ${path}`)
        ? 'shop'
        : 'operator',
    alsoFor: SHARED_ROUTES.includes(`${method} ${path}`) && 'shop',
  }));
const CREDENTIALS = { operator: basic(LOGIN), shop: `Bearer ${SHOP_TOKEN}`, pied: 'Bearer sandbox' };

describe('every route', () => {
  test("but those for health and logging in refuses a missing credential, a wrong one, and anyone else's", async ({
    start,
  }) => {
    const { request } = await start();
    const open = new Set();
    for (const { method, path, caller, alsoFor } of ROUTES) {
      const others = Object.entries(CREDENTIALS)
        .filter(([owner]) => owner !== caller && owner !== alsoFor)
        .map(([, credential]) => credential);
      for (const authorization of [null, 'Bearer wrong', basic('admin:wrong'), ...others]) {
        const { status } = await request(method, path, { headers: { authorization } });
        if (status !== 401 && status !== 429) open.add(path);
      }
    }
    expect([ROUTES.length > 50, [...open]]).toEqual([true, []]);
  });

  test.for([
    [{ 'sec-fetch-site': 'cross-site' }],
    [{ 'sec-fetch-site': 'same-site' }],
    [{ origin: 'https://other.example.com' }],
    [{ origin: 'null' }],
  ])('on which an operator writes refuses a request with %j', async ([headers]) => {
    const writes = ROUTES.filter(({ method, caller }) => method !== 'GET' && caller === 'operator');
    const answers = await Promise.all(
      writes.map(({ method, path }) => fleet.request(method, path, { headers })),
    );
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([403]));
  });
});

test('guessing at logins is cut off, and guessing at the webhook secret never cuts off PIED', async ({
  start,
}) => {
  const { request, webhook, logs } = await start();
  const statuses = [];
  for (const guess of times(11, (index) => `admin:guess-${index}`))
    statuses.push((await request('GET', '/v1/status', { headers: { authorization: basic(guess) } })).status);
  expect(statuses).toEqual([...times(10, () => 401), 429]);
  await Promise.all(times(50, (index) => request('POST', `/webhooks/pied/guess-${index}`)));
  expect([(await webhook('{"event":"budget.created"}')).status, logs().includes('guess-')]).toEqual([
    200,
    false,
  ]);
});

test('the console speaks Portuguese, in reais, and warns that alerts have no channel', async () => {
  const code = newCode();
  await fleet.pied.save(code);
  await fleet.orderReaches(code, 'captured');
  expect((await fleet.request('GET', '/console/orders')).text).toMatch(
    /capturado.*R\$\s10\.900,50.*\d\d\/\d\d\/\d{4} \d\d:\d\d/,
  );
  await fleet.until(async () =>
    expect((await fleet.request('GET', '/console')).text).toMatch(/Os alertas não têm canal.*O pico é 1\./),
  );
});

test("a console action needs a reason, and leads back to the console's own pages only", async () => {
  const path = `/console/orders/${newCode()}/mark-entered`;
  const post = (body) =>
    fleet.request('POST', path, { body, headers: { 'content-type': 'application/x-www-form-urlencoded' } });
  expect((await post('reason=+')).status).toBe(400);
  expect((await post('reason=typed&back=//other.example.com/')).headers.get('location')).toMatch(
    /^\/console\?notice=/,
  );
});

test('/metrics has every series that the example rules use, and counts that match the tables', async () => {
  await fleet.paymentReaches(await fleet.pay('lost-answer'), 'confirmed');
  await fleet.pied.pay(newCode());
  await fleet.drain();
  const { text } = await fleet.request('GET', '/metrics');
  const used = readFileSync('docs/examples/prometheus-rules.yml', 'utf8').match(/vigia_\w+/g);
  expect(used.filter((name) => !text.includes(`\n${name}`))).toEqual([]);
  for (const table of ['orders', 'payments']) {
    for (const { state, count } of await fleet.sql(`select state, count(*) from ${table} group by state`))
      expect(text).toContain(`vigia_${table}{state="${state}"} ${count}\n`);
  }
});

test('every route that gives a spreadsheet records the download in the audit', async () => {
  const paths = ROUTES.filter(({ path }) => path.endsWith('.csv')).map(({ path }) => path);
  expect(paths).toEqual(expect.arrayContaining(['/v1/orders.csv', '/console/wrongful-charges.csv']));
  const downloads = async () =>
    (await fleet.get('/v1/audit')).items.filter(({ entity }) => entity === 'export');
  for (const path of paths) {
    const before = (await downloads()).length;
    expect([path, (await fleet.request('GET', path)).status]).toEqual([path, 200]);
    const after = await downloads();
    expect([path, after.length]).toEqual([path, before + 1]);
    expect(after[0].subject).toContain(path.split('/').at(-1));
  }
});

test('the manual names each gauge of /metrics, and each of its labels', async () => {
  const { text } = await fleet.request('GET', '/metrics');
  const [, section] = /^### Metrics$(.+?)^#/ms.exec(readFileSync('docs/operating/deployment.md', 'utf8'));
  const documented = new Set(section.match(/`[^`]+`/g).flatMap((code) => code.match(/\w+/g)));
  const served = [...text.matchAll(/(?:^vigia_|[{,](?=\w+="))(\w+)/gm)].map(([, name]) => name);
  expect(served).toEqual(expect.arrayContaining(['store_up', 'store', 'proof_verdict', 'period']));
  expect(served.filter((name) => !documented.has(name))).toEqual([]);
});

test('/metrics shows a waiting job and its age, and still answers with Redis down', async ({ startLive }) => {
  const idle = await startLive({ without: ['normalize'] });
  const metrics = async () => (await idle.request('GET', '/metrics')).text;
  await idle.webhook('{}');
  await eventually(async () =>
    expect(await metrics()).toMatch(
      /vigia_queue_jobs\{queue="normalize",state="waiting"\} 1\n[^]*oldest_waiting_seconds\{queue="normalize"\} [0.]*[1-9]/,
    ),
  );
  await idle.redis.stop();
  expect(await metrics()).toMatch(
    /vigia_store_up\{store="redis"\} 0[^]*vigia_inbox_events\{state="pending"\} 1/,
  );
});

test('the OpenAPI document has each API route, with the limits that requests are held to', async () => {
  const { paths, components } = await fleet.get('/openapi.json');
  expect(Object.values(paths).flatMap(Object.keys)).toHaveLength(FEATURES.routes.length + 1);
  const { parameters, requestBody } = paths['/v1/payments'].post;
  expect(parameters).toMatchObject([
    { name: 'Idempotency-Key', in: 'header', required: true },
    { name: 'Prefer' },
  ]);
  expect(requestBody.content['application/json'].schema).toEqual({
    $ref: '#/components/schemas/PaymentRequest',
  });
  expect(components.schemas.PaymentRequest).toMatchObject({
    additionalProperties: false,
    properties: { amountCents: { type: 'integer', minimum: 1 } },
  });
  expect(paths['/v1/orders/{code}'].get.parameters).toMatchObject([
    { name: 'code', in: 'path', required: true },
  ]);
});

test('an upload whose form is cut short gets a 400', async () => {
  const body = '--x\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\nData da venda';
  const headers = { 'content-type': 'multipart/form-data; boundary=x' };
  expect((await fleet.request('POST', '/console/statements', { body, headers })).status).toBe(400);
});

test('a payment is found by its id, purchase, request id, TID or the start of a word of its customer', async () => {
  const payment = await fleet.paymentReaches(
    await fleet.pay('approved', { customer: { name: 'Comprador Exemplo' } }),
    'confirmed',
  );
  const finds = async (q) =>
    (await fleet.request('GET', `/console/payments?q=${q}`)).text.includes(`/console/payments/${payment.id}`);
  const searches = [
    payment.id,
    payment.purchaseId,
    payment.requestId.toLowerCase(),
    fleet.cielo.salesOf(payment.requestId)[0].tid,
    'compra',
    'exemplo',
    'xemplo',
  ];
  expect(await Promise.all(searches.map(finds))).toEqual([true, true, true, true, true, true, false]);
});

test('every route outside the console and Bull Board has a declaration, from which the manual lists it', () => {
  const declared = ENDPOINTS.map(({ method, path }) => `${method.toUpperCase()} ${path}`);
  const mounted = everyRoute(fleet.ctx)
    .filter(([, path]) => !/^\/($|console|basic-login|queues|webhooks\/pied\/:secret)/.test(path))
    .map((route) => route.join(' '));
  expect(new Set(mounted)).toEqual(new Set(declared));
});
