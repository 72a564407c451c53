import { parse } from 'csv-parse/sync';
import { beforeAll, describe, expect } from 'vitest';
import { asFile, cielo03 } from '../../sandbox/cielo/statements.ts';
import { MAINTENANCE_PAGE } from '../../sandbox/faults.ts';
import { TEAM } from '../../sandbox/world.ts';
import { MINUTE } from '../../src/platform/time.ts';
import { basic } from '../support/client.ts';
import { textOf } from '../support/english.ts';
import { newCode, sharedFleet, test, times } from '../support/fixtures.ts';
import { buttonOn } from '../support/forms.ts';
import { inParallel } from '../support/load.ts';
import { checkProof, proofOf } from '../support/proof.ts';
import { fleetAt } from '../support/statement-fleet.ts';

const NOON = '2026-09-17T12:00:00';
const DAY_PAGE = '/console/proof?from=2026-09-17&to=2026-09-17';

async function html(fleet, path, login) {
  const headers = login && { authorization: basic(login) };
  const { status, text } = await fleet.request('GET', path, { headers });
  expect(status, text).toBe(200);
  return text;
}

const words = async (fleet, path) => textOf(await html(fleet, path)).replaceAll(' | ', ' ');

const linkIn = (part, rel = '') =>
  new RegExp(`<a href="([^"]*)"${rel && ` rel="${rel}"`}`).exec(part)?.[1].replaceAll('&amp;', '&');

const centsIn = (text) => (/^[−-]/.test(text) ? -1 : 1) * Number(text.replace(/\D/g, ''));

/** Each of a page's columns of amounts, as its lines. */
function ledgersIn(page) {
  return page.match(/<table class="ledger">.*?<\/table>/g).map((table) =>
    [...table.matchAll(/<th scope="row">(.*?)<\/th><td[^>]*>(.*?)<\/td><td[^>]*>(.*?)<\/td>/g)].map(
      ([, head, count, amount]) => ({
        name: head.replace(/<small>.*|<[^>]*>|^= /g, ''),
        isTotal: head.startsWith('='),
        href: linkIn(head),
        count,
        cents: /\d/.test(amount) ? centsIn(amount) : amount,
      }),
    ),
  );
}

const amountsOf = (lines) => Object.fromEntries(lines.map(({ name, cents }) => [name, cents]));

function expectToAddUp(lines) {
  let sum = 0;
  for (const { name, isTotal, cents } of lines.filter((line) => typeof line.cents === 'number')) {
    if (isTotal) expect(cents, name).toBe(sum);
    else sum += cents;
  }
}

const rowsIn = (page) =>
  (page.match(/<tr><td.*?<\/tr>/g) ?? []).map((row) => textOf(row).replaceAll(' | ', ' '));

const sheet = async (fleet, path) =>
  parse(await html(fleet, path), { delimiter: ';', columns: true, bom: true });

const sumOf = (rows, column) => rows.reduce((sum, row) => sum + centsIn(row[column]), 0);

/** The daily file of the day before `processedOn`. With `feeCents`, each of its lines states that fee. */
function dailyFile(sales, processedOn, feeCents) {
  function withNet(line) {
    const net = feeCents ? line[260] + String(Number(line.slice(261, 274)) - feeCents).padStart(13, '0') : '';
    return line.slice(0, 274) + net.padEnd(14) + line.slice(288);
  }
  return asFile(
    [...cielo03(sales, processedOn)].map((line) => (line.startsWith('E') ? withNet(line) : line)),
  );
}

async function inErp(fleet, fields) {
  const code = newCode();
  await fleet.pied.pay(code, fields);
  await fleet.until(async () => Boolean((await fleet.order(code)).readBackAt));
  return code;
}

const paid = async (fleet, amountCents) =>
  fleet.paymentReaches(await fleet.pay('approved', { amountCents }), 'confirmed');

async function refund(fleet, payment, amountCents) {
  await fleet.asShop(
    'POST',
    `/v1/payments/${payment.id}/refunds`,
    { amountCents },
    { 'idempotency-key': 'one' },
  );
  await fleet.until(async () => (await fleet.payment(payment)).refundedCents === amountCents);
}

const month = await sharedFleet({ at: '2026-09-16T12:00:00', env: TEAM });

describe('in a month with a good day, a bad day and a day with no file', () => {
  const fleet = month;
  const { cielo, erp } = fleet;
  const MONTH = 'from=2026-09-01&to=2026-09-19';
  const saleOf = ({ requestId }) => ({ ...cielo.salesOf(requestId)[0], voids: [] });
  const made = {};

  beforeAll(async () => {
    made.good = await inErp(fleet, { invoice: { razaoSocial: 'Ana Primeira', cpf: '529.982.247-25' } });
    const plain = await paid(fleet, 10_000);

    await fleet.skipTo(NOON);
    made.file = (await fleet.upload(dailyFile([saleOf(plain)], '2026-09-17', 250))).json.id;
    [made.repriced, made.deleted] = [await inErp(fleet), await inErp(fleet)];
    erp.entriesOf(made.repriced)[0].totalCents = 100;
    erp.entriesOf(made.deleted).pop();
    [made.short, made.refunded] = [await paid(fleet, 20_000), await paid(fleet, 90_000)];
    await refund(fleet, made.refunded, 42_345);
    await refund(fleet, await paid(fleet, 7000), 7000);

    await fleet.skipTo('2026-09-19T12:00:00');
    const sales = [{ ...saleOf(made.short), amount: 19_900 }, saleOf(made.refunded)];
    made.fileWithNoFees = (await fleet.upload(dailyFile(sales, '2026-09-18'))).json.id;
    await fleet.upload(dailyFile([], '2026-09-19'));
    await paid(fleet, 5000);
    await refund(fleet, plain, 1000);

    await fleet.skipTo('2026-09-20T12:00:00');
    made.proof = await checkProof(fleet, '2026-09-01', '2026-09-19');
  });

  test("the calendar names each wing's verdict for each day, in words and with a mark", async () => {
    const page = await words(fleet, '/console/proof');
    expect(page).toContain('Proof of September 2026, to 2026-09-19');
    expect(page).toContain(
      [
        '15 16 ✓ Ord Orders : agrees ✓ Pay Payments : agrees',
        '17 ✕ Ord Orders : disagrees ✕ Pay Payments : disagrees',
        '18 ✓ Ord Orders : agrees ✓ Pay Payments : agrees',
        '19 ✓ Ord Orders : agrees ? Pay Payments : cannot tell',
        '20 today 21',
      ].join(' '),
    );
    expect(page).toMatch(/no daily file gives the amounts of 2026-09-19\. What to do: .*CIELO03/);
    expect(page).toContain('Checked at 2026-09-20 12:0');
    expect(page).toContain('From 2026-09-16. Vigia has nothing on earlier days.');
  });

  test('every column adds up by hand, from the record to the statement and on to the net', async () => {
    const [orders, bridge, statement] = ledgersIn(await html(fleet, '/console/proof'));
    for (const lines of [orders, bridge, statement]) expectToAddUp(lines);
    expect(amountsOf(orders)).toMatchObject({
      'In the ERP': made.proof.orders.inErp.cents,
      'Paid in PIED': made.proof.orders.paid.cents,
    });
    expect(amountsOf(bridge)).toEqual({
      Charges: 132_000,
      Refunds: -50_345,
      Chargebacks: 0,
      'Gross by Vigia': 81_655,
      'Awaiting a later file': -4000,
      'Differences to explain': 42_245,
      'Differences explained': 0,
      'Voided on the same day': -7000,
      'Refunds of those sales': 7000,
      'Gross by the statement': 119_900,
    });
    expect(amountsOf(statement)).toMatchObject({
      'With no stated fee': -109_900,
      Fees: -250,
      'Net of the rest': 9750,
    });
  });

  test('fees that no file states are not shown as zero', async () => {
    const notStated = { 'Gross by the statement': 109_900, Fees: 'not in the file', Net: 'not in the file' };
    expect(amountsOf(ledgersIn(await html(fleet, DAY_PAGE))[2])).toMatchObject(notStated);
    const [totals] = ledgersIn(await html(fleet, `/console/statements/${made.fileWithNoFees}`));
    expect(amountsOf(totals)).toMatchObject(notStated);
  });

  test('each sum leads to its rows, and to a CSV of those rows with a column that adds up to it', async () => {
    const lines = ledgersIn(await html(fleet, '/console/proof'))
      .flat()
      .filter(({ href }) => href?.includes('/rows'));
    expect(lines).toHaveLength(12);
    const whole = await sheet(fleet, `/v1/proof.csv?${MONTH}`);
    for (const { href, count, cents } of lines) {
      const page = await html(fleet, href);
      const column = /<h1>(.*?),/.exec(page)[1];
      const rows = await sheet(fleet, /href="(\/v1\/proof.csv[^"]*)/.exec(page)[1].replaceAll('&amp;', '&'));
      expect([sumOf(rows, column), sumOf(whole, column)], column).toEqual([cents, cents]);
      expect(rowsIn(page), column).toHaveLength(rows.length);
      if (count) expect(rows, column).toHaveLength(Number(count));
    }
    expect([sumOf(whole, 'Differences'), sumOf(whole, 'Refunds of those sales')]).toEqual([42_245, 7000]);
    expect(whole).toHaveLength(3 + 5 + 3);
  });

  test("the CSV gives an order's paid time and the customer that was sent, and is audited", async () => {
    await fleet.pied.save(made.good, { invoice: { razaoSocial: 'Bia Segunda', cpf: '012.345.678-90' } });
    await fleet.caseOpens('order-changed', made.good);
    expect(await sheet(fleet, '/v1/proof.csv?from=2026-09-16&to=2026-09-16&sum=paid')).toMatchObject([
      { 'Order or purchase': made.good, 'Paid at': '16/09/2026 12:00:00', 'Customer sent': 'Ana Primeira' },
    ]);
    expect((await fleet.get('/v1/audit')).items[0]).toMatchObject({
      action: 'export-proof',
      subject: 'proof.csv from=2026-09-16 to=2026-09-16 sum=paid',
    });
    expect(await words(fleet, `/console/orders/${made.good}`)).toContain('Paid 2026-09-16 12:00:00');
  });

  test('each difference has both amounts, and only the role of its wing is offered its case to close', async () => {
    expect(rowsIn(await html(fleet, DAY_PAGE, 'viewer:sandbox'))).toEqual(
      expect.arrayContaining(
        [
          `${made.repriced} another total in the ERP R.[\\d,.]+ R.1.00 To explain`,
          `${made.deleted} not in the ERP.* R.[\\d,.]+ R.0.00 To explain`,
          `${made.short.purchaseId} charge another amount.* R.200.00 R.199.00 −R.1.00 To explain`,
          `${made.refunded.purchaseId} refund no trace of a refund.* −R.423.45 R.0.00 R.423.45 To explain`,
        ].map((row) => expect.stringMatching(row)),
      ),
    );
    const offered = async (role) => {
      const page = await html(fleet, DAY_PAGE, `${role}:sandbox`);
      return ['>Close case<', '>Check now<', '>Upload and check<'].map(
        (button) => page.split(button).length - 1,
      );
    };
    expect([await offered('viewer'), await offered('orders'), await offered('payments')]).toEqual([
      [0, 0, 0],
      [2, 1, 1],
      [2, 1, 0],
    ]);
    expect(await words(fleet, '/console/divergences')).toMatch(/no trace of a refund.*R\$423\.45/);
  });

  test('a case that is closed on the page moves its amount to the explained ones, with who and why', async () => {
    const { caseId } = made.proof.payments.differences.find(({ kind }) => kind === 'amount-mismatch');
    const press = await buttonOn(fleet, '/console/proof?to=2026-09-17', `/console/cases/${caseId}/close`);
    const closed = await press();
    const page = await html(fleet, closed.headers.get('location'));
    expect(rowsIn(page).at(-1)).toContain(`a test Explained by admin, case ${caseId}`);
    const bridge = ledgersIn(page)[1];
    expectToAddUp(bridge);
    expect(amountsOf(bridge)).toMatchObject({
      'Differences to explain': 42_345,
      'Differences explained': -100,
    });
    const rows = await sheet(fleet, `/v1/proof.csv?${MONTH}&sum=differences`);
    expect(Object.fromEntries(rows.map((row) => [row.Type, [row['Explained by'], row.Reason]]))).toEqual({
      charge: ['admin', 'a test'],
      refund: ['', ''],
    });
  });

  test("a statement's page has its totals, or says why it has none", async () => {
    const page = `/console/statements/${made.file}`;
    expect(amountsOf(ledgersIn(await html(fleet, page))[0])).toMatchObject({
      Charges: 10_000,
      Fees: -250,
      Net: 9750,
    });
    await fleet.sql(
      `with upload as (update uploads set result = result::jsonb - 'totals' where id = $1 returning statement_id)
      update statements set totals = null where id = (select statement_id from upload)`,
      made.file,
    );
    expect(await words(fleet, page)).toContain('applied before Vigia kept amounts');
  });

  test.for([
    ['from=2026-09-18&to=2026-09-17', 'The first day must not be after the last'],
    ['from=2026-09-18&to=2026-09-21', 'ends in the future'],
    ['from=2025-09-01&to=2026-09-17', 'over a year long'],
    ['from=2026-02-30', 'must be a date such as'],
  ])('%s is refused on the page, which keeps its form, and by the CSV', async ([query, why]) => {
    const page = await html(fleet, `/console/proof?${query}`);
    expect(page).toMatch(new RegExp(`name="from" value="${query.slice(5, 15)}".*role="alert">[^<]*${why}`));
    expect(page).not.toContain('ledger');
    const { status, json } = await fleet.request('GET', `/v1/proof.csv?${query}`);
    expect([status, json.detail]).toEqual([400, expect.stringContaining(why)]);
  });
});

test('on the first of a month the page shows the last one whole, and leads no further back than Vigia', async ({
  start,
}) => {
  const fleet = await start({ at: '2026-08-30T12:00:00' });
  await inErp(fleet);
  await fleet.skipTo('2026-10-01T12:00:00');
  const september = await html(fleet, '/console/proof');
  expect(september).toContain('<h1>Proof of September 2026</h1>');
  expect(linkIn(september, 'next')).toBe('/console/proof?from=2026-10-01&to=2026-10-01');
  const august = await html(fleet, linkIn(september, 'prev'));
  expect(august).toContain('<h1>Proof of August 2026</h1>');
  expect(linkIn(august, 'prev')).toBeUndefined();
  expect(await words(fleet, '/console/proof?from=2026-07-01&to=2026-07-31')).toContain(
    'because Vigia had not begun',
  );
});

test('Check now needs no reason, and the page is live, with its progress, only while the check runs', async ({
  start,
}) => {
  const fleet = await start({ at: NOON });
  await inErp(fleet);
  await fleet.stopRoles();
  const isLive = async () => (await html(fleet, DAY_PAGE)).includes('data-live');
  expect([await isLive(), await words(fleet, DAY_PAGE)]).toEqual([
    false,
    expect.stringContaining('Never checked'),
  ]);

  const press = await buttonOn(fleet, DAY_PAGE, '/console/proof/check');
  expect(
    (
      await fleet.request('POST', '/console/proof/check', {
        body: 'from=2026-09-17',
        headers: { 'content-type': 'application/x-www-form-urlencoded' },
      })
    ).status,
  ).toBe(303);
  expect((await press()).status).toBe(303);
  await fleet.skip(2 * MINUTE);
  expect(await isLive()).toBe(true);
  expect(
    (await words(fleet, DAY_PAGE)).match(/Checking 2026-09-17.*?Step 1 of 2.*?a dispatch worker is running/g),
  ).toHaveLength(1);

  await fleet.runRoles(['dispatch', 'pied', 'normalize', 'upsert', 'scheduler']);
  await fleet.until(async () => !(await isLive()));
  expect(await words(fleet, DAY_PAGE)).toMatch(/Orders ✓ agrees.*Checked at 2026-09-17 12:00/);
});

test('a check that PIED and the ERP did not answer says what each did, and what to do', async ({ start }) => {
  const fleet = await start({ at: NOON });
  await inErp(fleet);
  fleet.pied.pages.always(MAINTENANCE_PAGE);
  fleet.erp.lookups.always(MAINTENANCE_PAGE);
  await fleet.post('/v1/proof', { from: '2026-09-17' });
  await fleet.until(async () => !(await proofOf(fleet, '2026-09-17')).checking, 30 * MINUTE);
  const page = await words(fleet, DAY_PAGE);
  expect(page).toMatch(
    /cannot tell, because PIED gave no complete list of its orders\. The cause: [^.]*HTML[^.]* What to do: Check again/,
  );
  expect(page).toMatch(/no usable answer\. The cause: [^.]*web page What to do: .*an export from the ERP/);
});

test('with no lookup, an export from the ERP gives the verdict, and a bad one is refused with its cause', async ({
  start,
}) => {
  const fleet = await start({ at: NOON, env: { ERP_LOOKUP_URL: '' } });
  const code = newCode();
  await fleet.pied.pay(code);
  const { totalCents } = await fleet.orderReaches(code, 'delivered');
  await checkProof(fleet, '2026-09-17');
  expect(await html(fleet, DAY_PAGE)).toMatch(/the ERP has no lookup.*<details[^>]* open/);
  function upload(fields, file) {
    const part = (names, value) => `--x\r\nContent-Disposition: form-data; ${names}\r\n\r\n${value}\r\n`;
    const parts = Object.entries(fields).map(([name, value]) => part(`name="${name}"`, value));
    return fleet.request('POST', '/console/proof/erp-export?from=2026-09-17&to=2026-09-17', {
      body: `${parts.join('')}${file ? part('name="file"; filename="erp.csv"', file) : ''}--x--`,
      headers: { 'content-type': 'multipart/form-data; boundary=x' },
    });
  }
  const file = `Pedido;Faturado\n${code};${(totalCents / 100).toFixed(2).replace('.', ',')}\n`;

  const refused = await upload({ totalColumn: '' }, file);
  expect([refused.status, refused.text]).toEqual([
    422,
    expect.stringContaining('column plainly holds the totals'),
  ]);
  expect(refused.text).toContain(`href="${DAY_PAGE.replace('&', '&amp;')}"`);
  expect((await upload({ totalColumn: 'Faturado' })).status).toBe(400);

  expect((await upload({ totalColumn: 'Faturado' }, file)).headers.get('location')).toBe(DAY_PAGE);
  await fleet.until(async () => (await words(fleet, DAY_PAGE)).includes('Orders ✓ agrees'));
});

test('rows come a hundred at a time, each once, across days', async ({ start }) => {
  const fleet = await start({ at: NOON });
  const [codes, purchases] = [times(101, newCode), times(105, (index) => `cart-${index}`)];
  await inParallel(101, 8, (index) => fleet.pied.pay(codes[index]));
  await inParallel(102, 8, (index) => fleet.pay('approved', { purchaseId: purchases[index] }));
  await fleet.countReaches('payments', 'confirmed', 102);
  await fleet.skipTo('2026-09-18T12:00:00');
  for (const purchaseId of purchases.slice(102)) await fleet.pay('approved', { purchaseId });
  await fleet.countReaches('payments', 'confirmed', 105);

  for (const [sum, all] of [
    ['paid', codes],
    ['charged', purchases],
  ]) {
    const first = await html(fleet, `/console/proof/rows?from=2026-09-17&to=2026-09-18&sum=${sum}`);
    const second = await html(fleet, linkIn(first, 'next'));
    expect([rowsIn(first).length, linkIn(second, 'next')]).toEqual([100, undefined]);
    expect(
      rowsIn(first + second)
        .map((row) => row.trim().split(' ')[1])
        .sort(),
    ).toEqual(all.toSorted());
  }
});

test('a wing that is not set up is absent from the page and from the CSV', async ({ start }) => {
  const fleet = await fleetAt(start, NOON, { ERP_URL: '', ERP_LOOKUP_URL: '', ERP_TOKEN: '' });
  await fleet.paid();
  const page = await html(fleet, '/console/proof?from=2026-09-16&to=2026-09-17');
  expect(page.split('<main>')[1]).not.toMatch(/Orders|PIED/);
  expect(ledgersIn(page)).toHaveLength(2);
  expect(Object.keys((await sheet(fleet, '/v1/proof.csv?from=2026-09-17'))[0])).not.toContain('Paid in PIED');
  for (const path of ['/console/proof/rows', '/v1/proof.csv'])
    expect((await fleet.request('GET', `${path}?sum=paid`)).status).toBe(404);
});

test('a large day that has changed is left to a worker, and the page says so until that is done', async ({
  start,
}) => {
  const fleet = await fleetAt(start, NOON);
  await fleet.paid();
  await html(fleet, DAY_PAGE);
  await fleet.stopRoles();
  await fleet.sql(
    `update payment_days set sums = jsonb_set(sums::jsonb, '{charged,count}', '480000'), changes = changes + 1, due_at = now()`,
  );
  expect(await html(fleet, DAY_PAGE)).toMatch(/data-live.*being added up again.*Days left: 1\..*480,000/);
  await fleet.runRoles(['scheduler']);
  await fleet.until(async () => !/data-live|480,000/.test(await html(fleet, DAY_PAGE)));
});

test('a sale that is voided just after midnight leaves both days adding up', async ({ start }) => {
  const fleet = await fleetAt(start, '2026-09-17T23:59:40');
  const payment = await paid(fleet, 7000);
  await fleet.advanceTo('2026-09-18T00:00:01');
  await refund(fleet, payment, 7000);
  await fleet.skipTo('2026-09-19T12:00:00');
  for (const day of ['2026-09-18', '2026-09-19']) await fleet.apply([], day);
  const bridgeOf = async (day) =>
    amountsOf(ledgersIn(await html(fleet, `/console/proof?from=${day}&to=${day}`)).at(-2));
  expect([await bridgeOf('2026-09-17'), await bridgeOf('2026-09-18')]).toMatchObject([
    { 'Gross by Vigia': 7000, 'Voided on the same day': -7000, 'Refunds of those sales': 0 },
    { 'Gross by Vigia': -7000, 'Voided on the same day': 0, 'Refunds of those sales': 7000 },
  ]);
});
