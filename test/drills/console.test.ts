import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect } from 'vitest';
import { asFile, portalCsv } from '../../sandbox/cielo/statements.ts';
import { RESET_AFTER, RESET_BEFORE } from '../../sandbox/faults.ts';
import { addDays, dayOf } from '../../src/platform/days.ts';
import { DAY } from '../../src/platform/time.ts';
import { CHROMIUM, launchBrowser, operatorPage } from '../support/browser.ts';
import { eventually } from '../support/eventually.ts';
import { ago, newCode, sharedLiveFleet, test } from '../support/fixtures.ts';

const fleet = CHROMIUM
  ? await sharedLiveFleet({
      env: { ERP_LOOKUP_URL: '', PAYMENT_DEADLINE: '30m', PUBLIC_URL: 'https://vigia.example.com' },
    })
  : {};
const { pied, erp, cielo } = fleet;

describe.skipIf(!CHROMIUM)('in Chromium, a new operator', () => {
  let browser;
  let page;
  const foreign = [];
  const errors = [];
  beforeAll(async () => {
    browser = await launchBrowser();
    page = await operatorPage(browser);
    // Bull Board's own page is not held to this.
    page.on('request', (request) => {
      if (page.url().includes('/console') && !request.url().startsWith(fleet.url))
        foreign.push(request.url());
    });
    page.on('pageerror', (error) => errors.push(error));
  });
  afterAll(async () => {
    await browser.close();
    expect([foreign, errors]).toEqual([[], []]);
  });

  const goTo = async (section) => {
    await page.goto(fleet.url);
    await page.getByRole('banner').getByRole('link', { name: section }).click();
  };
  async function press(within, button, reason) {
    await within.getByLabel('Reason').fill(reason);
    await within.getByRole('button', { name: button }).click();
    await page.getByRole('status').waitFor();
  }
  async function search(words) {
    await page.getByRole('searchbox').fill(words);
    await page.getByRole('button', { name: 'Search' }).click();
  }

  test("follows an alert's link to a stranded order, is warned of a duplicate, and enqueues it", async () => {
    const code = newCode();
    await pied.pay(code, { orderCreated: ago(10 * DAY) });
    const [, path] = await eventually(() =>
      /https:\/\/vigia.example.com(\S+)/.exec(fleet.alertsOf('order-stranded')[0].text),
    );
    await page.goto(fleet.url + path);
    expect(await page.getByRole('main').innerText()).toMatch(
      /makes a duplicate[^]*not in the queue for the ERP.*before the start date/,
    );
    await press(page, 'Enqueue', 'not in the ERP');

    await page.getByRole('heading', { name: `Order ${code} delivered` }).waitFor();
    expect(await page.getByRole('main').innerText()).toMatch(
      /Enqueued \(admin\)[^]*not in the ERP[^]*HTTP 201/,
    );
    expect(erp.entriesOf(code)).toHaveLength(1);
  });

  test('settles an escalated order from the home page, where Enter presses no button', async () => {
    const code = newCode();
    erp.inserts.plan(code, RESET_AFTER);
    await page.goto(fleet.url);
    await pied.pay(code);
    const card = page.getByRole('article').filter({ hasText: code });
    await card.getByLabel('Reason').fill('too soon');
    await card.getByLabel('Reason').press('Enter');
    await press(card, 'Mark as entered', 'found it in the ERP');

    await page.getByText('No case is open').waitFor();
    expect((await fleet.order(code)).history.at(-1)).toMatchObject({
      from: 'escalated',
      to: 'delivered',
      operator: 'admin',
      detail: 'found it in the ERP',
    });
    expect(erp.entriesOf(code)).toHaveLength(1);
  });

  test('finds an ambiguous payment, reads its inquiries and cancels it', async () => {
    cielo.saleFaults.plan(null, RESET_BEFORE);
    cielo.queryFaults.always({ answer: { status: 503 } });
    const payment = await fleet.paymentReaches(await fleet.pay('approved'), 'ambiguous');
    await goTo('Payments');
    await page.getByRole('link', { name: /^ambiguous/ }).click();
    await page.getByRole('link', { name: payment.purchaseId }).click();
    await page.getByText('Asked: no answer').first().waitFor();
    await press(page, 'Cancel payment', 'no sale in the portal');
    cielo.queryFaults.always();
    expect(await fleet.payment(payment)).toMatchObject({ state: 'cancelled', reason: 'operator' });
  });

  test('uploads a statement and downloads the report', async () => {
    const payment = await fleet.paymentReaches(await fleet.pay('denied'), 'declined');
    cielo.salesOf(payment.requestId)[0].status = 2;
    async function upload(buffer) {
      await goTo('Statements');
      await page
        .getByLabel('Statement file')
        .setInputFiles({ name: 'vendas.csv', mimeType: 'text/csv', buffer });
      await page.getByRole('button', { name: 'Upload' }).click();
    }
    await upload(Buffer.from('%PDF-1.7'));
    await page.getByText('The file is a PDF').waitFor();
    await upload(asFile(portalCsv(cielo.sales)));
    expect(await page.getByRole('status').innerText()).toMatch(/Matched: 1\..*Divergences: 1/);

    await fleet.paymentReaches(payment, 'refunded');
    await goTo('Statements');
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name: 'Download CSV' }).click(),
    ]);
    expect(readFileSync(await download.path(), 'utf8')).toContain(payment.requestId);
  });

  test("searches for an order, sees markup in its name and in the ERP's error as text, and finds its job in Bull Board", async () => {
    const code = newCode();
    const markup = '<img src=x onerror="document.title=1"><b>bold</b>';
    erp.inserts.plan(code, { answer: { status: 422, body: markup } });
    await pied.pay(code, {
      name: markup,
      invoice: { razaoSocial: 'Instalações São Exemplo', cnpj: '12ABC34501DE35' },
    });
    await fleet.orderReaches(code, 'rejected');
    await goTo('Orders');
    for (const words of ['12.ABC.345/01DE-35', 'SAO instala', code.slice(0, 8)]) {
      await search(words);
      await page.getByRole('link', { name: code }).waitFor();
    }

    await page.getByRole('link', { name: 'Queues' }).click();
    await page
      .getByRole('link', { name: /^dispatch/ })
      .first()
      .click();
    await page
      .getByRole('link', { name: /Failed/i })
      .first()
      .click();
    await page.getByText(`order ${code}`, { exact: true }).waitFor();
    await page.getByText(`Order ${code} was rejected`).first().waitFor({ state: 'attached' });

    await goTo('Orders');
    await page.getByRole('link', { name: /Paid and not sent/ }).click();
    await page.getByRole('link', { name: code }).click();
    await press(page, 'Dismiss', markup);
    expect((await page.getByRole('main').innerText()).split(markup)).toHaveLength(5);
    expect(await page.locator('main img').count()).toBe(0);
  });

  test('checks today against an export from the ERP, explains a difference, and prints no button', async () => {
    const code = newCode();
    await pied.pay(code);
    await fleet.orderReaches(code, 'delivered');
    const today = dayOf(fleet.ctx.settings, new Date());
    await goTo('Proof');
    await page.getByLabel('From').fill(addDays(today, -1));
    await page.getByLabel('To', { exact: true }).fill(today);
    await page.getByRole('button', { name: 'Show' }).click();
    const lines = erp.ledger.map((sale) => `${sale.code};${sale.code === code ? 1 : sale.totalCents / 100}`);
    const buffer = Buffer.from(['Pedido;Total', ...lines].join('\n'));
    await page
      .getByLabel("The ERP's export")
      .setInputFiles({ name: 'erp.csv', mimeType: 'text/csv', buffer });
    await page.getByRole('button', { name: 'Upload and check' }).click();

    const row = page.getByRole('row').filter({ hasText: code });
    await press(row, 'Close case', 'a discount');
    expect(await row.innerText()).toMatch(
      /another total in the ERP[^]*R\$1\.00[^]*a discount[^]*Explained by admin/,
    );

    await page.setViewportSize({ width: 360, height: 740 });
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
    await page.setViewportSize({ width: 1280, height: 720 });
    await page.emulateMedia({ media: 'print' });
    expect([await page.getByRole('button').count(), await row.isVisible()]).toEqual([0, true]);
    await page.emulateMedia({ media: 'screen' });
  });

  test('views an unreadable event and has it processed again', async () => {
    const code = newCode();
    await fleet.webhook('<script>broken');
    const { subject } = await fleet.caseOpens('event-unreadable');
    await goTo('Events');
    await page.getByRole('table').getByRole('link').click();
    expect(await page.locator('pre').innerText()).toBe('<script>broken');

    // As if a release had since learnt to read it.
    await fleet.sql(
      'update inbox set body = $1 where id = $2',
      JSON.stringify({ event: 'order.created', data: { code } }),
      subject,
    );
    await press(page, 'Process again', 'after the upgrade');
    expect((await fleet.orderReaches(code, 'captured')).code).toBe(code);
  });
});
