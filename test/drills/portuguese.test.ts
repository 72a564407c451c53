import express from 'express';
import { beforeAll, expect, vi } from 'vitest';
import { asFile, portalCsv } from '../../sandbox/cielo/statements.ts';
import { UNKNOWN_SKU } from '../../sandbox/erp.ts';
import { MAINTENANCE_PAGE, RESET_BEFORE } from '../../sandbox/faults.ts';
import { closeCases, openCases } from '../../src/cases/cases.ts';
import { dayOf } from '../../src/platform/days.ts';
import { transact } from '../../src/platform/db/transaction.ts';
import { DAY } from '../../src/platform/time.ts';
import { englishIn, textOf } from '../support/english.ts';
import { newCode, sharedFleet, test, updated } from '../support/fixtures.ts';
import { checkProof } from '../support/proof.ts';
import { sampleCases } from '../support/sample-cases.ts';

const registering = vi.spyOn(express.Router.prototype, 'route');
const fleet = await sharedFleet({
  env: { LOCALE: 'pt-BR', PAYMENT_DEADLINE: '30m', ORDER_STUCK_AFTER: '1s' },
});
const routes = registering.mock.results.map(({ value }) => value);
registering.mockRestore();
const { pied, erp, cielo, ago } = fleet;

/** The console's paths, as they were registered. */
const pathsFor = (method) =>
  routes
    .filter(({ path, methods }) => methods[method] && /^\/(console|login)/.test(path) && !/\.\w+$/.test(path))
    .map(({ path }) => path);

// PIED's own names for its fields.
const OUTSIDE = ['products.0.quantity', 'payment.status'];

// What a person has to type as it is: the roles to start, and the values that an address takes.
const TO_TYPE = /(?<=Não há .* para: )[a-z, ]+|(?<=um destes: )("\w+"[\s|]*)+/g;

function englishOn(address, html) {
  return englishIn(textOf(html).replace(TO_TYPE, ''), OUTSIDE).map((found) => `${address}: ${found}`);
}

const REASON = { reason: 'conferido' };
const pay = (card) =>
  fleet.pay(card, { purchaseId: `compra-${newCode()}`, items: [{ sku: 'MOD-550', quantity: 1 }] });
const ids = {};

async function ordersInEveryTrouble() {
  const [delivered, rejected, stranded, unsent, unfetched, lost] = Array.from({ length: 6 }, newCode);
  await pied.pay(delivered);
  await fleet.orderReaches(delivered, 'delivered');
  await pied.pay(rejected, { products: [{ productCode: UNKNOWN_SKU, name: 'Antigo', quantity: 1 }] });
  await pied.pay(stranded, { orderCreated: ago(10 * DAY) });
  erp.lookups.always((code) => ({ [unsent]: MAINTENANCE_PAGE })[code]);
  pied.fetches.always((code) => ({ [unfetched]: MAINTENANCE_PAGE })[code]);
  erp.inserts.plan(lost, RESET_BEFORE);
  for (const code of [unsent, lost]) await pied.pay(code);
  // Changed too long ago for a poll to list it, so that only its fetch could complete it.
  await pied.save(unfetched, { lastUpdate: ago(6 * DAY) });
  await pied.pay(unfetched, { lastUpdate: ago(5 * DAY) });
  await fleet.post(`/v1/orders/${newCode()}/mark-entered`, REASON);
  await fleet.webhook('{');
  await fleet.webhook(updated({ code: newCode(), products: [{ quantity: 'dez' }] }));
  await fleet.webhook(updated({ code: newCode(), payment: { status: 1 } }));
  for (const code of [rejected, unsent, unfetched])
    await fleet.until(async () => Boolean((await fleet.order(code)).lastAnswer));
  await fleet.until(async () => (await fleet.statesOf(lost)).includes('ambiguous'));
  await fleet.caseOpens('order-stranded', stranded);
  ids.order = delivered;
  ids.event = (await fleet.caseOpens('event-unreadable')).subject;
}

async function paymentsInEveryTrouble() {
  await fleet.stock('MOD-550', 100);
  const confirmed = await fleet.paymentReaches(await pay('approved'), 'confirmed');
  await fleet.request('POST', `/v1/payments/${confirmed.id}/refunds`, {
    body: { ...REASON, amountCents: 100 },
    headers: { 'idempotency-key': 'parcial' },
  });
  await fleet.paymentReaches(await pay('invalid'), 'declined');
  await fleet.paymentReaches(await pay('charged-twice'), 'confirmed');
  await fleet.until(async () => (await fleet.payment(confirmed)).refundedCents === 100);

  const denied = await fleet.paymentReaches(await pay('denied'), 'declined');
  cielo.salesOf(denied.requestId)[0].status = 2;
  const file = asFile(portalCsv(cielo.sales));
  await fleet.upload('%PDF-1.7', '?name=fatura.pdf');
  await fleet.upload(file, '?name=ensaio.csv&dryRun=true');
  ids.upload = (await fleet.upload(file, '?name=vendas.csv')).json.id;
  ids.repeat = (await fleet.upload(file, '?name=vendas.csv')).json.id;
  await fleet.paymentReaches(denied, 'refunded');

  cielo.saleFaults.plan(null, RESET_BEFORE);
  cielo.queryFaults.always(MAINTENANCE_PAGE);
  const unknown = await pay('approved');
  await fleet.until(async () =>
    (await fleet.payment(unknown)).history.some(({ cause }) => cause === 'query-failed'),
  );
  ids.payment = confirmed.id;
}

beforeAll(async () => {
  await paymentsInEveryTrouble();
  await ordersInEveryTrouble();
  ids.today = dayOf(fleet.ctx.settings, fleet.now());
  erp.entriesOf(ids.order)[0].totalCents = 100;
  await checkProof(fleet, ids.today);
  pied.pages.always(RESET_BEFORE);
  await fleet.post('/v1/poll', REASON);
  await fleet.until(
    async () => (await fleet.sql('select from polls where last_error is not null')).length > 0,
  );
  await fleet.post('/v1/dispatch/hold', REASON);
  ids.erasure = (await fleet.post('/v1/privacy/erase', { ...REASON, taxId: '52998224725' })).json.id;

  // With no worker to close them, one case of each kind is closed by hand, one closes by itself, and one stays open.
  await fleet.stopRoles();
  const cases = [...new Map(sampleCases.map((found) => [found.kind, found])).values()];
  for (const closing of [{ by: { operator: 'ana', ...REASON } }, {}, undefined]) {
    await transact(fleet.ctx, async (tx) => {
      await openCases(tx, cases);
      if (closing) await closeCases(tx, cases, closing);
    });
  }
});

/** Follows every link, and every form that only reads. */
async function crawl(...starts) {
  const pages = new Map(starts.map((address) => [address, undefined]));
  for (const [address] of pages) {
    const answer = await fleet.request('GET', address);
    pages.set(address, answer);
    const links = answer.text.matchAll(
      /(?:<a [^>]*href|<form (?![^>]*"post")[^>]*action)="(\/console[^"#]*)/g,
    );
    for (const link of [...links].map(([, href]) => href.replaceAll('&amp;', '&')))
      if (!pages.has(link) && !link.includes('.csv')) pages.set(link, undefined);
  }
  return pages;
}

test('no page of the console holds English of ours', async () => {
  const pages = await crawl(
    ...pathsFor('get').filter((path) => !path.includes(':') && !path.startsWith('/login/')),
    `/console/statements/${ids.repeat}`,
    `/console/privacy/erasures/${ids.erasure}`,
    '/console/cases/1',
    `/console/proof?from=${ids.today}`,
    '/console/search?q=cliente',
    '/console/recovery?requestId=VG0123456789ABCDEFGH',
  );
  const shown = [...pages]
    .filter(([, { status }]) => status === 200)
    .map(([address]) => address.split('?')[0]);
  const isShown = (path) =>
    shown.some((address) => new RegExp(`^${path.replace(/:\w+/g, '[^/]+')}$`).test(address));
  expect(pathsFor('get').length).toBeGreaterThan(12);
  expect(pathsFor('get').filter((path) => path.includes(':') && !isShown(path))).toEqual([]);
  expect([...pages].filter(([, { status }]) => status >= 500).map(([address]) => address)).toEqual([]);

  const all = [...pages.values()].map(({ text }) => textOf(text)).join('\n');
  for (const words of [
    `HTTP 422 Produto ${UNKNOWN_SKU} não cadastrado`,
    'a consulta respondeu com uma página da web',
    'a PIED respondeu 200, mas é uma página HTML',
    'products.0.quantity: deve ser um número',
    'código de retorno',
    'O arquivo é um PDF',
    'outro total no ERP',
    'Pelo registro do Vigia',
    'Nesta soma',
  ])
    expect.soft(all.includes(words), words).toBe(true);
  expect([...pages].flatMap(([address, { text }]) => englishOn(address, text))).toEqual([]);
});

test('the API keeps English for stored answers, and for the shop', async () => {
  const { items } = await fleet.get('/v1/orders?state=queued');
  const answers = await Promise.all(items.map(async ({ code }) => (await fleet.order(code)).lastAnswer));
  expect(answers).toContain('the lookup answered with a web page');
  const refusal = await fleet.asShop('PUT', '/v1/stock/MOD-550', { onHand: 'dez' });
  expect(refusal.json.detail).toMatch(/Invalid input/);
});

test('no refusal in the console holds English of ours', async () => {
  const NOBODY = '00000000-0000-4000-8000-000000000000';
  const known = {
    orders: ids.order,
    payments: ids.payment,
    events: ids.event,
    statements: ids.upload,
    cases: 1,
  };
  const addressesOf = (path) => [
    ...new Set([known[path.split('/')[2]], NOBODY, '999999999', '%01'].map((id) => path.replace(/:\w+/, id))),
  ];
  const answers = [];
  for (const address of [...pathsFor('get').flatMap(addressesOf), '/console/nada']) {
    for (const query of [
      '',
      '?limit=0&cursor=x&state=x&status=x&from=x&requestId=x',
      '?from=2026-09-02&to=2026-09-01',
    ])
      answers.push([address + query, await fleet.request('GET', address + query)]);
  }
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  for (const address of pathsFor('post').flatMap(addressesOf)) {
    for (const body of [
      '',
      'reason=conferido&version=x',
      'reason=conferido&version=9999',
      'reason=conferido',
    ])
      answers.push([`${address} with ${body}`, await fleet.request('POST', address, { body, headers })]);
  }

  const refusals = answers.filter(([, { status }]) => status >= 400);
  expect(new Set(refusals.map(([, { status }]) => status))).toEqual(new Set([400, 401, 404, 409]));
  expect(refusals.flatMap(([address, { text }]) => englishOn(address, text))).toEqual([]);
});
