import { describe, expect } from 'vitest';
import { RESET_BEFORE } from '../../sandbox/faults.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { taxId } from '../../src/platform/tax-id.ts';
import { DAY } from '../../src/platform/time.ts';
import { ago, newCode, sharedFleet, test, times, updated } from '../support/fixtures.ts';

const fleet = await sharedFleet({ env: { PAYMENT_DEADLINE: '30m' } });
const { pied, erp, cielo } = fleet;

const textOf = async (path, own = fleet) =>
  (await own.request('GET', `/console${path}`)).text.replace(/<[^>]+>/g, ' ').replace(/\s+/g, ' ');

const postForm = (path, form) =>
  fleet.request('POST', `/console${path}`, {
    body: new URLSearchParams(form).toString(),
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
  });

async function refused(count, wordsOf) {
  const codes = times(count, newCode);
  for (const code of codes) erp.inserts.plan(code, { answer: { status: 422, body: wordsOf(code) } });
  // Whole, since PIED is asked about thin ones one at a time.
  await Promise.all(codes.map((code) => fleet.webhook(updated(pied.put(code, PAID)))));
  await fleet.until(async () => {
    const open = await fleet.sql(
      "select subject from cases where kind = 'order-rejected' and status = 'open'",
    );
    return codes.every((code) => open.some(({ subject }) => subject === code));
  });
  return codes;
}

describe('an action on many orders', () => {
  test('settles 200 that show as one group, with a result and an audit entry for each', async () => {
    const codes = await refused(
      200,
      (code) => `${new Date().toISOString()} pedido ${code}: filial bloqueada`,
    );
    const [other] = await refused(1, () => 'CNPJ inválido');
    const home = await textOf('');
    expect(home).toMatch(/200 orders were refused for one cause.*… pedido …: filial bloqueada/);
    expect([home.split('filial bloqueada').length, home.includes('CNPJ inválido')]).toEqual([2, true]);

    const orders = [...codes.map((code) => ({ code })), { code: other, version: 0 }, { code: 'nowhere' }];
    const { json } = await fleet.post('/v1/orders/bulk', {
      action: 'dismiss',
      reason: 'of another branch',
      orders,
    });
    expect(json.results).toMatchObject([
      ...codes.map((code) => ({ code, ok: true, status: 200 })),
      { code: other, ok: false, status: 409, type: 'urn:vigia:problem:stale' },
      { code: 'nowhere', ok: false, status: 404 },
    ]);
    const { items } = await fleet.get('/v1/audit?limit=500');
    expect(items.filter(({ reason }) => reason === 'of another branch')).toHaveLength(200);
  });

  test.for([
    ['501 orders', times(501, (index) => ({ code: `x${index}` }))],
    ['no order', []],
    ['one order twice', [{ code: 'x1' }, { code: ' x1' }]],
  ])('with %s is refused whole', async ([, orders]) => {
    const { status } = await fleet.post('/v1/orders/bulk', {
      action: 'mark-entered',
      reason: 'a test',
      orders,
    });
    expect([status, (await fleet.order('x1')).status]).toEqual([400, 404]);
  });
});

describe('a closed case', () => {
  test('names who ended it by an action, and why', async () => {
    const [code] = await refused(1, () => 'sem estoque');
    const { id } = await fleet.caseOpens('order-rejected', code);
    await fleet.post(`/v1/orders/${code}/dismiss`, { reason: 'the customer gave up' });
    expect(await textOf(`/cases/${id}`)).toMatch(/Closed by admin Reason the customer gave up/);
    const { items } = await fleet.get('/v1/cases?kind=order-rejected&limit=500');
    expect(new Set(items.map(({ kind }) => kind))).toEqual(new Set(['order-rejected']));
    expect(items.find((found) => found.id === id)).toMatchObject({ closedBy: 'admin' });
  });

  test('of a hold names who held as well as who released, and a second hold records nothing', async () => {
    const first = await fleet.post('/v1/dispatch/hold', { reason: 'stocktaking' });
    const second = await fleet.post('/v1/dispatch/hold', { reason: 'again' });
    expect([first.json, second.json]).toMatchObject([
      { held: true, changed: true },
      { held: true, changed: false, version: first.json.version, last: { reason: 'stocktaking' } },
    ]);
    const pressed = await postForm('/dispatch/hold', {});
    expect([pressed.status, pressed.text]).toEqual([409, expect.stringContaining('admin put it on hold')]);
    expect((await fleet.post('/v1/dispatch/release', { version: first.json.version - 1 })).status).toBe(409);

    const { id } = await fleet.caseOpens('dispatch-held');
    await fleet.post('/v1/dispatch/release', { reason: 'counted', version: first.json.version });
    expect(await textOf(`/cases/${id}`)).toMatch(/admin.*stocktaking.*Closed by admin Reason counted/);
  });
});

describe('the audit', () => {
  test('names the processing of an event that stays unreadable', async () => {
    await fleet.webhook('broken');
    const { subject } = await fleet.caseOpens('event-unreadable');
    await fleet.post(`/v1/events/${subject}/reprocess`);
    expect((await fleet.get('/v1/audit?limit=1')).items).toMatchObject([{ subject, action: 'reprocess' }]);
  });

  test.for(['from=2026-02-01&to=2026-01-01', 'from=yesterday'])(
    'keeps its form for the days %s',
    async (days) => {
      expect(await textOf(`/audit?${days}`)).toMatch(/From To Search Give valid dates/);
    },
  );

  test.for(['/v1/reports', '/console'])('holds a download of wrongful charges from %s', async (place) => {
    const download = (days) => fleet.request('GET', `${place}/wrongful-charges.csv?${days}`);
    const [before] = (await fleet.get('/v1/audit?limit=1')).items;
    expect((await download('from=2026-09-01')).status).toBe(200);
    expect((await download('from=2026-09-02&to=2026-09-01')).status).toBe(400);
    const { items } = await fleet.get('/v1/audit?limit=2');
    expect(items.filter(({ id }) => id !== before?.id)).toMatchObject([
      {
        operator: 'admin',
        action: 'export-wrongful-charges',
        subject: 'wrongful-charges.csv from=2026-09-01',
      },
    ]);
  });

  test('holds the command line, pages by time, filters, and exports a formula as text', async ({
    startLive,
  }) => {
    const own = await startLive();
    await own.post('/v1/payments/hold', { reason: '=HYPERLINK("x")' });
    await own.post('/v1/payments/release', {});
    await own.vigia('poll', '--since', '2026-01-01');
    await own.vigia('restored');

    const first = await own.get('/v1/audit?limit=2');
    const second = await own.get(`/v1/audit?limit=2&cursor=${first.next}`);
    expect([...first.items, ...second.items].map(({ action }) => action)).toEqual([
      'declare-restore',
      'backfill',
      'release',
      'hold',
    ]);
    const count = async (query) => (await own.get(`/v1/audit?${query}`)).items.length;
    expect([
      await count('operator=admin'),
      await count('to=2020-01-01'),
      await count('from=2020-01-01'),
    ]).toEqual([2, 0, 4]);
    expect((await own.request('GET', '/v1/audit.csv?from=2026-02-01&to=2026-01-01')).status).toBe(400);

    const { text } = await own.request('GET', '/v1/audit.csv?operator=admin');
    expect(text).toContain(`admin;Hold;Payments;;"'=HYPERLINK(""x"")"`);
    expect(await textOf('/audit', own)).toMatch(/Export the audit.*Declare a restore.*Release.*Hold/);
  });
});

describe("an order's page", () => {
  test('says that a delivered order is delivered, and marking it records nothing and says so', async () => {
    const code = newCode();
    await pied.pay(code);
    await fleet.orderReaches(code, 'delivered');
    expect(await textOf(`/orders/${code}`)).toMatch(/How it stands It was delivered at/);
    const { status, text } = await postForm(`/orders/${code}/mark-entered`, { reason: 'typed' });
    expect([status, text]).toEqual([409, expect.stringContaining('Already sent: do not type it in')]);
    expect((await fleet.post(`/v1/orders/${code}/mark-entered`)).status).toBe(200);
  });

  test('does not call the ERP failing when it only asked for a wait', async ({ start }) => {
    const own = await start();
    const code = newCode();
    own.erp.inserts.plan(code, { answer: { status: 429, headers: { 'retry-after': '60' } } });
    await own.pied.pay(code);
    await own.until(() => own.insertsOf(code).length === 1);
    await own.orderReaches(code, 'queued');
    expect(await textOf(`/orders/${code}`, own)).toContain('queue for the ERP. Sending is paused for now');
  });

  test("gives one reason for stranding, the present one, and keeps PIED's error away from the ERP's heading", async ({
    start,
  }) => {
    const own = await start();
    const code = newCode();
    own.pied.fetches.always({ answer: { status: 500 } });
    await own.pied.pay(code, { orderCreated: ago(10 * DAY) });
    const before = await own.caseOpens('order-stranded', code);
    expect(before.happened).toContain('when it was created');
    const [ours, erps] = (await textOf(`/orders/${code}`, own)).split('What the ERP got');
    expect([ours.includes('HTTP 500'), erps.split('What PIED sent')[0].includes('HTTP 500')]).toEqual([
      true,
      false,
    ]);

    own.pied.fetches.always();
    await own.post('/v1/poll');
    await own.until(async () => expect((await own.order(code)).gate.why).toBe('before-floor'));
    expect(await textOf(`/orders/${code}`, own)).not.toMatch(/when it was created|HTTP 500/);
  });

  test.for([
    ['52998224725', '529.982.247-25'],
    ['12ABC34501DE35', '12.ABC.345/01DE-35'],
    ['12.345.678/0001-95', '12.345.678/0001-95'],
    ['123', '123'],
  ])('writes the tax number %s as %s', ([stored, shown]) => {
    expect(taxId(stored)).toBe(shown);
  });
});

test("a payment's page folds repeated inquiries, and shows its stock", async () => {
  await fleet.stock('MOD-550', 10);
  cielo.saleFaults.plan(null, RESET_BEFORE);
  cielo.queryFaults.always({ answer: { status: 503 } });
  const items = [
    { sku: 'MOD-550', quantity: 3 },
    { sku: 'FRETE', quantity: 1 },
  ];
  const { id } = await fleet.pay('approved', { items });
  await fleet.until(async () => expect(await textOf(`/payments/${id}`)).toMatch(/Asked: no answer \(\d+×\)/));
  expect(await textOf(`/payments/${id}`)).toMatch(/MOD-550 3 Reserved 7.*/);
  expect(await textOf(`/payments/${id}`)).toMatch(/FRETE 1 Not tracked/);
  await fleet.post(`/v1/payments/${id}/cancel`);
  expect(await textOf(`/payments/${id}`)).toContain('MOD-550 3 Not sold, and not reserved 10');
});
