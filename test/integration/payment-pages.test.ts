import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { voidedOf } from '../../sandbox/cielo/ledger.ts';
import { englishIn, textOf } from '../support/english.ts';
import { sharedFleet } from '../support/fixtures.ts';
import { buttonOn } from '../support/forms.ts';
import { pageOf } from '../support/gaps.ts';
import { wing } from '../support/standings/payments.ts';

const fleet = await sharedFleet({ env: { ...wing.options.env, LOCALE: 'pt-BR' } });

const reach = (name) => wing.recipes.find((recipe) => recipe.name === name).reach(fleet);
const read = (id) => fleet.payment({ id });

describe('a partial refund in the console', () => {
  const formOf = (id, amount) =>
    buttonOn(fleet, `/console/payments/${id}`, `/console/payments/${id}/refunds/new`, { amount });
  const amountsOf = async (id) => (await read(id)).refunds.map(({ amountCents }) => amountCents);
  const amountIn = (html) => html.match(/<input id="refund-amount"[^>]* value="(.+?)"/)?.[1];

  test('gives back the typed amount once, however often it is pressed', async () => {
    const id = await reach('confirmed');
    const press = await formOf(id, 'R$ 1.000,50');
    for (const { headers } of await Promise.all([press(), press()]))
      expect((await fleet.request('GET', headers.get('location'))).text).toContain(
        'um estorno de R$\u00a01.000,50',
      );
    await fleet.skip(5 * 60_000);
    await fleet.drain();
    expect((await press()).status, 'once the press is forgotten').toBe(409);
    const { refundedCents, requestId } = await read(id);
    expect([refundedCents, voidedOf(fleet.cielo.salesOf(requestId)[0].voids)]).toEqual([100_050, 100_050]);
  });

  test("is refused on a page from before a colleague's or the shop's refund, and on a form with no version", async () => {
    const id = await reach('confirmed');
    const [first, second] = [await formOf(id, '100'), await formOf(id, '100')];
    await first();
    const [stale, third] = [await second(), await formOf(id, '100')];
    await fleet.asShop(
      'POST',
      `/v1/payments/${id}/refunds`,
      { amountCents: 1 },
      { 'idempotency-key': 'one' },
    );
    const bare = await fleet.request('POST', `/console/payments/${id}/refunds/new`, {
      body: 'amount=100&reason=x',
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
    });
    expect([stale.status, (await third()).status, bare.status, await amountsOf(id)]).toEqual([
      409,
      409,
      400,
      [10_000, 1],
    ]);
    expect(stale.text).toMatch(/nada foi feito.*Ainda é possível estornar R\$\s1\.199,00/i);
    expect(amountIn(stale.text), 'so that one more press does not repeat the refund').toBeUndefined();
  });

  test.for([
    ['1.200', 400, /pode ser lido de dois jeitos.*1\.200,00/],
    ['1.299,01', 409, /Só restam R\$\s1\.299,00 para estornar, e você pediu R\$\s1\.299,01/],
    ['', 400, /Digite um valor em reais/],
  ])('of "%s" is refused, says why, and stays in its field', async ([amount, status, words]) => {
    const id = await reach('confirmed');
    const answer = await (await formOf(id, amount))();
    expect([answer.status, answer.text, await amountsOf(id)]).toEqual([
      status,
      expect.stringMatching(words),
      [],
    ]);
    expect(amountIn(answer.text) ?? '').toBe(amount);
  });

  test('is not offered for a sale with a chargeback', async () => {
    expect(await pageOf(fleet, `/payments/${await reach('charged-back')}`)).not.toContain('/refunds/new');
  });
});

test("a payment's page shows its metadata as text, and when its card may be tried again", async () => {
  const metadata = { note: '<img src=x onerror=alert(1)>' };
  const asked = await fleet.pay('', { card: { token: 'denied-51-25', brand: 'Master' }, metadata });
  const { id, retryAfter } = await fleet.paymentReaches(asked, 'declined');
  const page = await pageOf(fleet, `/payments/${id}`);
  expect(page).toMatch(new RegExp(`tentado de novo</dt><dd><time[^>]*"${retryAfter}"`));
  expect([page.includes('&lt;img src=x onerror'), page.includes('<img src=x')]).toEqual([true, false]);
});

test('the card of a part that is stuck offers to refund the rest last, and invites no press that has a warning', async () => {
  const id = await wing.recipes.find(({ how }) => how === 'in part').reach(fleet);
  const [card] = (await pageOf(fleet, `/payments/${id}`)).match(/<article[^]*?<\/article>/);
  expect(card).toMatch(/Desistir do estorno.*Estornar o restante \(R\$\s1\.149,00\)/);
  expect(card).not.toContain('class="primary"');
  await fleet.post(`/v1/payments/${id}/drop-refund`);
});

test('the shop gets no standing, and no word of what an action did', async () => {
  const { id, purchaseId } = await read(await reach('confirmed'));
  const answers = [
    await fleet.asShop('GET', `/v1/payments?purchaseId=${purchaseId}`),
    await fleet.asShop(
      'POST',
      `/v1/payments/${id}/refunds`,
      { amountCents: 1 },
      { 'idempotency-key': 'one' },
    ),
  ];
  for (const { text } of answers)
    expect([text.includes(id), /"standing"|"did"/.test(text)]).toEqual([true, false]);
});

test('each filter, with its spreadsheet and its search, has the payments of which it is true, in Portuguese', async () => {
  const tabs = {
    'refund-waiting': ['refund-by-hand', 'refund-held-up'],
    'partly-refunded': ['partly-refunded'],
    'charged-back': ['charged-back'],
    'in-doubt': ['charge-in-doubt', 'in-doubt'],
  };
  const ids = {};
  for (const name of ['confirmed', 'refunded', 'marked-refunded', ...Object.values(tabs).flat()])
    ids[name] = await reach(name);
  const namesIn = (text) => Object.keys(ids).filter((name) => text.includes(ids[name]));

  for (const [only, names] of Object.entries(tabs)) {
    const { text } = await fleet.request('GET', `/v1/payments.csv?only=${only}`);
    const pages = [
      await pageOf(fleet, `/payments?only=${only}`),
      await pageOf(fleet, `/payments?only=${only}&q=exemplo`),
    ];
    expect([...pages, text].map(namesIn), only).toEqual([names, names, names]);
    expect((await fleet.get(`/v1/payments?only=${only}`)).total).toBe(
      parse(text, { delimiter: ';', bom: true }).length - 1,
    );
  }
  for (const id of Object.values(ids)) {
    const { label, truth, doubt } = (await read(id)).standing;
    expect(englishIn(textOf([label, truth, doubt].join('. ')))).toEqual([]);
  }
});

test.for(['refund-by-hand', 'charge-returned', 'charge-in-doubt'])(
  'the customer of a declined payment that stands as %s is not told that nothing was charged',
  async (name) => {
    const { state, message } = await read(await reach(name));
    expect([state, message]).toEqual(['declined', expect.not.stringContaining('nada foi cobrado')]);
  },
);

test('a charge in doubt cannot be kept once its purchase has another payment, and its page says so', async () => {
  const id = await reach('charge-in-doubt');
  const { purchaseId, version } = await read(id);
  await fleet.paymentReaches(await fleet.pay('approved', { purchaseId }), 'confirmed');
  const page = textOf(await pageOf(fleet, `/payments/${id}`));
  expect((await read(id)).standing.actions.map(({ action }) => action)).toEqual(['refund']);
  expect(page).toContain('só pode ser estornada');
  const { status, json } = await fleet.post(`/v1/payments/${id}/confirm`, { reason: 'a test', version });
  expect([status, json.detail]).toEqual([409, expect.stringContaining('só pode ser estornada')]);
});
