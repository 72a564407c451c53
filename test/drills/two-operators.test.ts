import { afterAll, beforeAll, describe, expect } from 'vitest';
import { asFile, portalCsv } from '../../sandbox/cielo/statements.ts';
import { RESET_AFTER, RESET_BEFORE } from '../../sandbox/faults.ts';
import { LOGIN } from '../../sandbox/world.ts';
import { CHROMIUM, launchBrowser, operatorPage } from '../support/browser.ts';
import { basic } from '../support/client.ts';
import { newCode, sharedFleet, test, times } from '../support/fixtures.ts';

// With no lookup, an order whose answer is lost is escalated at once, and nothing would catch a second copy.
const env = { ERP_LOOKUP_URL: '', PAYMENT_DEADLINE: '30m', OPERATORS: `${LOGIN},colleague:sandbox` };
const fleet = CHROMIUM ? await sharedFleet({ env }) : {};
const { pied, erp, cielo } = fleet;

const auditOf = async (action, subject) =>
  (await fleet.get('/v1/audit?limit=500')).items.filter(
    (entry) => entry.action === action && entry.subject === subject,
  );

async function orderThat(state, ...faults) {
  const code = newCode();
  erp.inserts.plan(code, ...faults);
  await pied.pay(code);
  await fleet.orderReaches(code, state);
  return { path: `/orders/${code}`, subject: code, calls: () => fleet.insertsOf(code).length };
}

/** A resend loses its answer too, which brings it back to the very same state. */
const escalated = () => orderThat('escalated', RESET_AFTER, RESET_AFTER);

async function marked() {
  const order = await escalated();
  await fleet.post(`/v1${order.path}/mark-entered`);
  return order;
}

const paymentScene = ({ id, requestId }) => ({
  path: `/payments/${id}`,
  subject: id,
  calls: () => cielo.calls.filter(({ kind, key }) => kind === 'void' && key === requestId).length,
});

const confirmed = async () => fleet.paymentReaches(await fleet.pay('approved'), 'confirmed');

async function ambiguous() {
  cielo.saleFaults.plan(null, RESET_BEFORE);
  cielo.queryFaults.always({ answer: { status: 503 } });
  return paymentScene(await fleet.paymentReaches(await fleet.pay('approved'), 'ambiguous'));
}

async function refundThatWaits() {
  const payment = await confirmed();
  cielo.voidFaults.plan(null, RESET_BEFORE);
  await fleet.asShop(
    'POST',
    `/v1/payments/${payment.id}/refunds`,
    { amountCents: 100 },
    { 'idempotency-key': 'a' },
  );
  await fleet.caseOpens('refund-refused', payment.id);
  return paymentScene(payment);
}

async function unreadable() {
  const known = (await fleet.openCases()).map(({ id }) => id);
  await fleet.webhook(`broken ${newCode()}`);
  return fleet.until(
    async () =>
      (await fleet.openCases()).find(({ id, kind }) => kind === 'event-unreadable' && !known.includes(id)) ??
      false,
  );
}

async function readableAfterAll() {
  const { subject } = await unreadable();
  const body = JSON.stringify({ event: 'order.created', data: { code: newCode() } });
  await fleet.sql('update inbox set body = $1 where id = $2', body, subject);
  return { path: `/events/${subject}`, subject };
}

async function openCase() {
  const { id } = await unreadable();
  return { path: `/cases/${id}`, subject: String(id) };
}

async function trial() {
  const { requestId } = await confirmed();
  const name = `${requestId}.csv`;
  await fleet.upload(asFile(portalCsv(cielo.salesOf(requestId))), `?dryRun=true&name=${name}`);
  const [{ id }] = await fleet.sql('select id from uploads where name = $1', name);
  return { path: `/statements/${id}`, subject: name };
}

const hold = (subject, path) => async () => ({ path, subject });

/** Each action by its name in the audit, its button, how to get there, and all the calls that it may lead to. */
const ACTIONS = [
  ['enqueue', 'Enqueue', escalated, 2],
  ['resend', 'Resend', () => orderThat('delivered'), 2],
  ['mark-entered', 'Mark as entered', escalated, 1],
  ['unmark-entered', 'Undo the mark', marked, 1],
  ['dismiss', 'Dismiss', escalated, 1],
  ['confirm', 'Confirm payment', ambiguous, 0],
  ['cancel', 'Cancel payment', ambiguous, 0],
  ['refund', /^Refund/, async () => paymentScene(await confirmed()), 1],
  ['mark-refunded', /as refunded/, refundThatWaits, 1],
  ['retry-refund', /^Send the refund/, refundThatWaits, 2],
  ['drop-refund', 'Give the refund up', refundThatWaits, 1],
  ['close-case', 'Close case', openCase],
  ['reprocess', 'Process again', readableAfterAll],
  ['apply-trial', /^Apply/, trial],
  ['hold', 'Hold', hold('dispatch', '')],
  ['release', 'Release', hold('dispatch', '')],
  ['hold', 'Hold payments', hold('payments', '/payments')],
  ['release', 'Release', hold('payments', '/payments')],
];

describe.skipIf(!CHROMIUM)('in Chromium, with two operators', () => {
  let browser;
  let mine;
  let theirs;
  const errors = [];
  beforeAll(async () => {
    browser = await launchBrowser();
    mine = await operatorPage(browser);
    theirs = await operatorPage(browser, { login: 'colleague:sandbox' });
    for (const page of [mine, theirs]) page.on('pageerror', (error) => errors.push(error));
    // Their pages never refresh, as in a tab that was left in the background.
    await theirs.addInitScript(() => Object.defineProperty(document, 'hidden', { value: true }));
  });
  afterAll(async () => {
    await browser.close();
    expect(errors).toEqual([]);
  });

  const open = (page, path) => page.goto(`${fleet.url}/console${path}`);
  const refresh = (page) =>
    Promise.all([
      page.waitForResponse((response) => 'vigia-refresh' in response.request().headers()),
      page.evaluate(() => document.dispatchEvent(new Event('visibilitychange'))),
    ]);

  async function fill(page, name) {
    const button = page.getByRole('main').getByRole('button', { name, exact: true }).first();
    const reason = button.locator('..').getByLabel('Reason');
    if ((await reason.count()) > 0) await reason.fill('looked at it');
    return button;
  }

  /** Gives the notice that the press led to. */
  async function press(page, name, how = 'click') {
    const button = await fill(page, name);
    await Promise.all([page.waitForEvent('domcontentloaded'), button[how]()]);
    return page.locator('main > .notice:visible').innerText();
  }

  test.for(ACTIONS)(
    '%s (%s): a double click gives its result, and a stale page is told who acted',
    async ([action, name, arrange, calls]) => {
      const scene = await arrange();
      await Promise.all([open(mine, scene.path), open(theirs, scene.path)]);

      const posting = mine.waitForRequest((request) => request.method() === 'POST');
      expect(await press(mine, name, 'dblclick')).toContain('recorded under your name');
      // A browser that runs no script sends the second click too.
      const posted = await posting;
      const headers = { 'content-type': 'application/x-www-form-urlencoded' };
      const again = await fleet.request('POST', new URL(posted.url()).pathname, {
        body: posted.postData(),
        headers,
      });
      expect((await fleet.request('GET', again.headers.get('location'))).text).toContain(
        'recorded under your name',
      );
      if (calls !== undefined) await fleet.until(() => expect(scene.calls()).toBe(calls));
      if (action === 'enqueue') await fleet.orderReaches(scene.subject, 'escalated');

      const told = await press(theirs, name);
      expect(told).toContain('admin');
      expect(told).not.toMatch(/^Done/);
      await mine.reload();
      expect(await mine.getByText('recorded under your name').count()).toBe(0);

      cielo.queryFaults.always();
      await fleet.drain();
      expect([scene.calls?.(), await auditOf(action, scene.subject)]).toMatchObject([
        calls,
        [{ operator: 'admin' }],
      ]);
    },
  );

  test('an order that one has dismissed, or that PIED has reversed, is not sent from an open page', async () => {
    const [dismissed, reversed] = [await escalated(), await escalated()];
    await open(theirs, dismissed.path);
    await fleet.post(`/v1${dismissed.path}/dismiss`);
    expect(await press(theirs, 'Enqueue')).toMatch(/now dismissed.*"Dismiss", by admin/);

    await open(theirs, reversed.path);
    await pied.save(reversed.subject, { payment: { type: 'pix', status: 'refunded' } });
    await fleet.until(async () => !(await fleet.order(reversed.subject)).paid);
    expect(await press(theirs, 'Enqueue')).toContain('PIED shows it as no longer paid');
    await fleet.drain();
    expect([dismissed.calls(), reversed.calls()]).toEqual([1, 1]);
  });

  test('one who marks an order just after Vigia delivered it is told not to type it in', async () => {
    const code = newCode();
    await fleet.post('/v1/dispatch/hold');
    await pied.pay(code);
    await fleet.orderReaches(code, 'queued');
    await fleet.drain();
    await open(theirs, `/orders/${code}`);
    expect(await theirs.getByRole('main').innerText()).toContain('Sending to the ERP is on hold');
    await fleet.post('/v1/dispatch/release');
    await fleet.orderReaches(code, 'delivered');
    expect(await press(theirs, 'Mark as entered')).toContain('Already sent: do not type it in');
    expect(await auditOf('mark-entered', code)).toEqual([]);
  });

  test('Release from a page older than the present hold leaves it on', async () => {
    await fleet.post('/v1/dispatch/hold', { reason: 'stocktaking' });
    await open(theirs, '');
    await fleet.post('/v1/dispatch/release');
    await fleet.post('/v1/dispatch/hold', { reason: 'the ERP is being upgraded' });
    expect(await press(theirs, 'Release')).toMatch(/admin put it on hold.*the ERP is being upgraded/);
    expect((await fleet.get('/v1/holds')).dispatch.held).toBe(true);
    expect(await press(theirs, 'Release')).toMatch(/^Done/);
  });

  test('a page refreshes around a reason that is being typed, which stays bound to what was seen', async () => {
    const { path, subject: code, calls } = await escalated();
    await open(mine, '/cases?kind=order-escalated');
    const card = mine.getByRole('article').filter({ hasText: code });
    await card.getByLabel('Reason').click();
    await mine.keyboard.type('not in');

    const other = await escalated();
    await mine.getByRole('article').filter({ hasText: other.subject }).waitFor();
    await mine.keyboard.type(' the ERP');
    expect(await card.getByLabel('Reason').inputValue()).toBe('not in the ERP');

    await fleet.post(`/v1${path}/enqueue`);
    await fleet.until(() => expect(calls()).toBe(2));
    await fleet.orderReaches(code, 'escalated');
    await refresh(mine);
    await card.getByText('This has changed while the page was open').waitFor();
    await card.getByRole('button', { name: 'Enqueue' }).click();
    await mine.getByText('so nothing was done').waitFor();
    await fleet.drain();
    expect(calls()).toBe(2);
  });

  test("a refresh does not pass a colleague's resend off as the order that was checked in the ERP", async () => {
    const { path, subject: code, calls } = await escalated();
    await open(mine, '/cases?kind=order-escalated');
    await fleet.post(`/v1${path}/enqueue`);
    await fleet.until(() => expect(calls()).toBe(2));
    await fleet.orderReaches(code, 'escalated');
    await refresh(mine);

    const card = mine.getByRole('article').filter({ hasText: code });
    await card.getByText('This has changed while the page was open').waitFor();
    await card.getByLabel('Reason').fill('not in the ERP');
    await card.getByRole('button', { name: 'Enqueue' }).click();
    await mine.getByText('"Enqueue", by admin').waitFor();
    await fleet.drain();
    expect(calls()).toBe(2);
  });

  test('a card that a colleague settles stays while its reason is typed, and says who did what', async () => {
    const { path, subject: code } = await escalated();
    await open(mine, '/cases?kind=order-escalated');
    const card = mine.getByRole('article').filter({ hasText: code });
    await card.getByLabel('Reason').click();
    await mine.keyboard.type('not in');
    await open(theirs, path);
    await press(theirs, 'Dismiss');
    await refresh(mine);
    await card.getByText(/"Dismiss", by colleague.*looked at it/).waitFor();
    await refresh(mine);
    await mine.keyboard.type(' the ERP');
    expect(await card.getByLabel('Reason').inputValue()).toBe('not in the ERP');
    await card.getByLabel('Reason').clear();
    await card.waitFor({ state: 'detached' });
  });

  test('a tab shows who has logged in since, and refuses the press that the other had begun', async () => {
    const { path, subject: code } = await escalated();
    const page = await operatorPage(browser);
    await open(page, path);
    await page.getByLabel('Reason').fill('half written');
    await page.context().setExtraHTTPHeaders({ authorization: basic('colleague:sandbox') });
    await refresh(page);
    await page.getByRole('banner').getByText('colleague').waitFor();
    await page.getByText('recorded under the name colleague').waitFor();
    await page.getByRole('button', { name: 'Dismiss' }).click();
    await page.getByText('that page was shown to admin').waitFor();
    expect([await page.getByLabel('Reason').inputValue(), await auditOf('dismiss', code)]).toEqual([
      'half written',
      [],
    ]);
    expect(await press(page, 'Dismiss')).toContain('recorded under your name');
    expect(await auditOf('dismiss', code)).toMatchObject([{ operator: 'colleague' }]);
    await page.close();
  });

  test('Release and Poll now need no reason on a card, where Close still does', async () => {
    const { id } = await unreadable();
    await open(mine, `/cases/${id}`);
    await mine.getByRole('button', { name: 'Close case' }).click();
    await mine.getByText('Write a reason first').waitFor();
    await mine.getByRole('button', { name: 'Poll now' }).click();
    await mine.waitForFunction(() => document.body.dataset.pressed);
    await fleet.post('/v1/dispatch/hold');
    await open(mine, '/cases?kind=dispatch-held');
    await mine.getByRole('button', { name: 'Release' }).click();
    await mine.getByText(/^Done/).waitFor();
    expect([await auditOf('poll', 'poll'), (await fleet.get('/v1/holds')).dispatch.held]).toMatchObject([
      [{ reason: null }],
      false,
    ]);
  });

  test.for([true, false])(
    'a blank reason gets a message by its field (scripts: %s)',
    async (javaScriptEnabled) => {
      const { path, subject } = await escalated();
      const page = await operatorPage(browser, { javaScriptEnabled });
      await open(page, path);
      await page.getByLabel('Reason').fill('  ');
      await page.getByRole('button', { name: 'Dismiss' }).click();
      await page.locator('form').getByText('Write a reason first').waitFor();
      expect(await page.locator(':focus').getAttribute('aria-invalid')).toBe('true');
      expect(await auditOf('dismiss', subject)).toEqual([]);
      await page.close();
    },
  );

  test('orders refused for one cause are one group, which one press settles by keyboard', async () => {
    const codes = times(5, newCode);
    for (const code of codes) {
      erp.inserts.plan(code, { answer: { status: 422, body: `Pedido ${code}: período contábil fechado` } });
      await pied.pay(code);
    }
    for (const code of codes) await fleet.caseOpens('order-rejected', code);
    await open(mine, '');
    expect(await mine.getByText('período contábil fechado').count()).toBe(1);
    await mine.getByRole('link', { name: 'settle these orders together' }).press('Enter');
    await mine.getByRole('checkbox', { name: codes[0] }).press('Space');
    await theirs.goto(mine.url());
    await fleet.post(`/v1/orders/${codes[1]}/dismiss`);

    await mine.getByLabel('Reason').focus();
    await mine.keyboard.type('the period is open again');
    await mine.keyboard.press('Tab');
    await mine.keyboard.press('Enter');
    expect(await mine.getByRole('status').innerText()).toMatch(
      new RegExp(`for 3 of 4. Delivered: 3[^]*${codes[1]}.*now dismissed[^]*${codes[4]} Sent`),
    );
    expect(await mine.getByRole('checkbox', { checked: true }).count()).toBe(0);
    for (const code of codes.slice(2)) await fleet.orderReaches(code, 'delivered');
    expect(await press(theirs, 'Enqueue', 'dblclick')).toContain('for 1 of 5');
    await fleet.orderReaches(codes[0], 'delivered');
    await fleet.drain();
    expect(codes.map((code) => erp.entriesOf(code).length)).toEqual([1, 0, 1, 1, 1]);
  });

  test('no box hides a ticked order on a phone, or the amount of a chargeback on a desktop', async () => {
    const page = await operatorPage(browser);
    const clipped = () =>
      page.$$eval('main :is(div, section)', (boxes) =>
        boxes
          .filter((box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1)
          .map((box) => box.className),
      );
    const payment = await confirmed();
    const [sale] = cielo.salesOf(payment.requestId);
    cielo.chargeBack(sale);
    const body = { PaymentId: sale.paymentId, ChangeType: 1 };
    await fleet.request('POST', '/webhooks/cielo/sandbox-cielo', { body });
    await fleet.caseOpens('sale-reversed', payment.id);
    await open(page, `/payments/${payment.id}`);
    expect.soft(await clipped()).toEqual([]);

    for (const _ of times(5, String))
      await orderThat('rejected', { answer: { status: 422, body: 'Sem saldo' } });
    await page.setViewportSize({ width: 390, height: 800 });
    await open(page, '');
    await page.getByRole('link', { name: 'settle these orders together' }).click();
    await page.getByRole('checkbox').first().waitFor();
    expect(await clipped()).toEqual([]);
    await page.close();
  });

  test('a page that was opened while Postgres was down recovers by itself', async ({ startLive }) => {
    const own = await startLive({ postgresUrl: undefined });
    await own.postgres.stop();
    await mine.goto(`${own.url}/console/orders`);
    await mine.getByText('The database is not answering').waitFor();
    await own.postgres.start();
    await mine.getByRole('heading', { name: 'Orders' }).waitFor();
  });
});
