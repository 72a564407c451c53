import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { costing, thin } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { newEvent, storeEvents } from '../../src/orders/inbox/events.ts';
import { SECOND } from '../../src/platform/time.ts';
import { textOf } from '../support/english.ts';
import { newCode, sharedFleet, times, updated } from '../support/fixtures.ts';
import { buttonOn } from '../support/forms.ts';
import { deliver, goMissing } from '../support/standings/orders.ts';

const fleet = await sharedFleet();
const { pied, erp } = fleet;

const html = async (path) => (await fleet.request('GET', path)).text;
const rowsOf = async (query) =>
  parse(await html(`/v1/orders.csv?${query}`), { delimiter: ';', bom: true, columns: true });
const act = async (code, action, body) =>
  (await fleet.post(`/v1/orders/${code}/${action}`, { reason: 'a test', ...body })).json;
const noticeAfter = async ({ headers }) =>
  textOf((await html(headers.get('location'))).match(/role="status"[^]*?<\/div>/)[0]);

async function made(steps) {
  const code = newCode();
  await steps(fleet, code);
  return code;
}

async function refusedWith(words) {
  const code = newCode();
  erp.inserts.plan(code, { answer: { status: 422, body: words } });
  await pied.pay(code);
  await fleet.caseOpens('order-rejected', code);
  return code;
}

test('a resend of an order that the ERP has says that nothing was sent, and changes neither its time nor its id', async () => {
  const code = await made(deliver);
  const [before] = await rowsOf(`q=${code}`);
  await fleet.advance(5 * SECOND);
  const press = await buttonOn(fleet, `/console/orders/${code}`, `/console/orders/${code}/resend`);
  const notice = await noticeAfter(await press());
  expect([notice, notice.includes('Done')]).toEqual([expect.stringContaining('Nothing was sent'), false]);
  expect([before['Id in the ERP'], await rowsOf(`q=${code}`)]).toEqual([
    expect.stringMatching(/\d/),
    [before],
  ]);
  expect((await fleet.order(code)).standing.truth).toContain('resend sent nothing');
});

test('an order that was typed in has no time of delivery', async () => {
  const code = newCode();
  erp.typeIn(code);
  await deliver(fleet, code);
  expect(await rowsOf(`q=${code}`)).toMatchObject([{ State: 'already in the ERP', 'Delivered at': '' }]);
});

describe('a missing order', () => {
  test('is not counted, listed or spoken of as delivered', async () => {
    const counts = async () => [
      textOf(await html('/console/orders')).match(/\| delivered \| (\d+)/)[1],
      (await html('/console')).match(/(\d+) delivered so far/)[1],
    ];
    const before = await counts();
    const code = await made(goMissing);
    const { version } = await fleet.order(code);
    await pied.save(code, costing(5));
    expect((await fleet.caseOpens('order-changed', code)).happened).toContain('may not have');

    expect(await counts()).toEqual(before);
    expect(await html('/console/orders?state=delivered')).not.toContain(code);
    expect(await html('/console/orders?unsent=missing')).toContain(code);
    expect(await rowsOf(`state=delivered&q=${code}`)).toEqual([]);
    expect(await rowsOf(`q=${code}`)).toMatchObject([{ 'Delivered at': '', 'Id in the ERP': '' }]);
    for (const { detail } of [await act(code, 'enqueue'), await act(code, 'dismiss', { version })])
      expect(detail).toMatch(/is (now )?missing from the ERP/);
  });

  test('is as it was once its mark is undone, and can then be resent', async () => {
    const code = await made(goMissing);
    const { deliveredAt, erpId, standing } = await fleet.order(code);
    expect((await act(code, 'mark-entered')).did).not.toMatch(/delivered/);
    expect(await act(code, 'unmark-entered')).toMatchObject({ deliveredAt, erpId, standing });
    await act(code, 'resend');
    await fleet.until(() => erp.entriesOf(code).length === 1);
  });
});

test('the API says what the console says of a reversed order, and takes the same confirmation', async () => {
  const [asked, confirmed] = [await refusedWith('Não'), await refusedWith('Não')];
  for (const code of [asked, confirmed]) await fleet.webhook(updated(pied.put(code, { removed: true })));
  await fleet.drain();
  const shown = 'PIED shows it as removed or cancelled.';
  expect((await act(asked, 'enqueue', { confirmed: false })).detail).toContain(`${shown} Nothing was sent.`);
  expect((await act(asked, 'enqueue')).did).toContain(`Nothing was sent. ${shown}`);
  expect((await act(confirmed, 'enqueue', { confirmed: true })).did).toContain(shown);
  await fleet.orderReaches(confirmed, 'delivered');
  expect(erp.entriesOf(asked)).toEqual([]);
});

describe('refusals', () => {
  test.for([
    ['Falha em 18/09/2026 14:03:22.', 'Falha em 1/10/26 às 9h05.'],
    ['[18-09-2026 14:03] bloqueado', '[2026-09-19T08:00:01.250-03:00] bloqueado'],
    ['Locked at Fri, 18 Sep 2026 14:03:22 GMT', 'Locked at 19 de setembro de 2026, 08:00 GMT'],
    [`14:03:22 trace ${'a1'.repeat(16)}`, `14:03:59 trace ${'b2'.repeat(16)}`],
  ])('such as "%s" and "%s" are one group', async (answers) => {
    const codes = [await refusedWith(answers[0]), await refusedWith(answers[1])];
    expect(await html('/console/bulk')).toContain('2 orders were refused for one cause');
    for (const code of codes) await act(code, 'dismiss');
  });

  test('that name other products stay apart, are enqueued by one press, and each says how it went', async () => {
    const codes = [];
    for (const ncm of ['8541.43.00', '8504.40.90', '8544.49.00']) codes.push(await refusedWith(`NCM ${ncm}`));
    erp.typeIn(codes[0]);
    erp.inserts.plan(codes[1], { answer: { status: 422 } });
    const page = await html('/console/bulk');
    expect(page).not.toContain('for one cause');
    const [form] = page.match(/<form[^>]*bulk[^]*?<\/form>/);
    const ticks = [...form.matchAll(/name="order" value="(.*?)"/g)].map(([, value]) => ['order', value]);
    const pressed = await fleet.request('POST', '/console/bulk/enqueue', {
      body: new URLSearchParams([['reason', 'a test'], ...ticks]).toString(),
      headers: { 'content-type': 'application/x-www-form-urlencoded' },
    });
    expect(await noticeAfter(pressed)).toMatch(
      new RegExp(`Delivered: 1. Not sent: 1. Sent without success: 1.*${codes[0]} . Nothing was sent`),
    );
  });
});

describe('"Paid order not sent" does not flash', () => {
  const casesOf = (code) =>
    fleet.sql("select from cases where subject = $1 and kind = 'order-stranded'", code);

  test('while a failed fetch is tried again', async () => {
    const code = newCode();
    pied.fetches.plan(
      code,
      ...times(4, () => ({ answer: { status: 200, body: { data: [], totalItems: 0 } } })),
    );
    await fleet.webhook(updated(thin(pied.put(code, PAID))));
    await fleet.orderReaches(code, 'delivered');
    expect(await casesOf(code)).toEqual([]);
  });

  test('while the event that shows it unpaid is still in the inbox', async () => {
    const code = newCode();
    const unpaid = pied.put(code, { orderCreated: '2020-01-01T12:00:00Z', lastUpdate: fleet.ago(SECOND) });
    await fleet.webhook(updated(pied.put(code, PAID)));
    await fleet.orderReaches(code, 'captured');
    await fleet.ctx.queues.normalize.pause();
    await storeEvents(fleet.ctx.db, [
      newEvent('webhook', fleet.now(), Buffer.from(JSON.stringify(updated(unpaid)))),
    ]);
    await fleet.advance(3 * SECOND);
    await fleet.ctx.queues.normalize.resume();
    await fleet.orderReaches(code, 'delivered');
    expect(await casesOf(code)).toEqual([]);
  });
});

describe('an order that cannot be read', () => {
  const casesOf = (code) =>
    fleet.sql("select status from cases where kind = 'event-unreadable' and details ->> 'code' = $1", code);

  async function unreadable() {
    const code = newCode();
    await pied.pay(code, { finalValue: 'muito' });
    await fleet.until(async () => {
      const events = await fleet.sql(
        "select from inbox where state = 'unreadable' and position($1 in body) > 0",
        Buffer.from(code),
      );
      return events.length === 2;
    });
    return code;
  }

  test('has one case for its webhook and its listing, is found by its code, and the case closes once it is read', async () => {
    const code = await unreadable();
    await fleet.drain();
    expect(await casesOf(code)).toEqual([{ status: 'open' }]);
    for (const page of ['search', 'orders'])
      expect((await html(`/console/${page}?q=pedido+${code}`)).match(/\/console\/events\/\w/g)).toHaveLength(
        2,
      );

    await pied.pay(code, costing(5));
    await fleet.orderReaches(code, 'delivered');
    await fleet.drain();
    expect(await casesOf(code)).toEqual([{ status: 'closed' }]);
    expect(await html('/console/events')).toContain('No event from PIED needs a person');
  });

  test('has its case closed once it is marked as entered', async () => {
    const code = await unreadable();
    await act(code, 'mark-entered');
    await fleet.drain();
    expect(await casesOf(code)).toEqual([{ status: 'closed' }]);
  });

  test('keeps its case if it was delivered before, since the event may hide a change', async () => {
    const code = await made(deliver);
    await pied.save(code, { finalValue: 'muito' });
    await fleet.advance(5 * SECOND);
    expect(await casesOf(code)).toEqual([{ status: 'open' }]);
  });
});

test('a stale press on a missing order is told its standing', async () => {
  const code = await made(goMissing);
  const { version, standing } = await fleet.get(`/v1/orders/${code}`);
  const { detail } = await act(code, 'dismiss', { version: version - 1 });
  expect(detail).toContain(`It is now missing from the ERP. ${standing.truth}`);
});
