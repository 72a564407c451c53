import { describe, expect } from 'vitest';
import { RESET_AFTER, RESET_BEFORE } from '../../sandbox/faults.ts';
import { markEntered } from '../../src/orders/mark-entered.ts';
import { newCode, test } from '../support/fixtures.ts';
import { buttonOn } from '../support/forms.ts';

const env = { INQUIRY_GRACE: '1s' };
const EMPTY_LIST = { answer: { status: 200, body: [] } };

async function payUnder(fleet, ...faults) {
  const code = newCode();
  fleet.erp.inserts.plan(code, ...faults);
  await fleet.pied.pay(code);
  return code;
}

async function doubleClick(fleet, code, action) {
  const press = await buttonOn(fleet, `/console/orders/${code}`, `/console/orders/${code}/${action}`);
  return Promise.all([press(), press()]);
}

const readBack = (fleet, code) =>
  fleet.until(async () => {
    const order = await fleet.order(code);
    return Boolean(order.readBackAt) && order;
  });

const caseEnds = (fleet, subject) =>
  fleet.until(async () => expect(await fleet.openCases(subject)).toEqual([]));

describe('a delivery that is false', () => {
  test.for([
    { answer: { status: 200, body: { sucesso: false } }, words: 'sucesso' },
    { answer: { status: 409, body: 'Sem estoque' }, words: 'Sem estoque' },
  ])(
    'by $answer.status with $words opens a case, and a double click on Resend gets it there once',
    async ({ answer, words }, { start }) => {
      const fleet = await start({ env });
      await readBack(fleet, await payUnder(fleet));
      const code = await payUnder(fleet, { answer });
      expect((await fleet.caseOpens('order-missing', code)).happened).toMatch(
        new RegExp(`finds other orders.*${words}`),
      );
      expect([(await fleet.order(code)).state, fleet.insertsOf(code).length]).toEqual(['delivered', 1]);

      const answers = await doubleClick(fleet, code, 'resend');
      expect(answers.map(({ status }) => status)).toEqual([303, 303]);
      await readBack(fleet, code);
      expect([fleet.erp.entriesOf(code).length, await fleet.openCases(code)]).toEqual([1, []]);
    },
  );

  test('opens a case even when it is the first order, and says that the lookup may be at fault', async ({
    start,
  }) => {
    const fleet = await start({ env });
    const code = await payUnder(fleet, { answer: { status: 200 } });
    expect((await fleet.caseOpens('order-missing', code)).happened).toContain(
      'lookup itself may be at fault',
    );
  });

  test('is no control, so it neither lets nor stops the resend of a lost order', async ({ start }) => {
    const fleet = await start({ env });
    await readBack(fleet, await payUnder(fleet));
    const lost = await payUnder(fleet, RESET_BEFORE);
    await fleet.orderReaches(lost, 'ambiguous');
    await payUnder(fleet, { answer: { status: 200 } });
    await readBack(fleet, lost);
    expect(fleet.erp.entriesOf(lost)).toHaveLength(1);
  });

  test('ends its case when the order turns up, is marked as entered, or is dismissed', async ({ start }) => {
    const fleet = await start({ env });
    const codes = await Promise.all([1, 2, 3].map(() => payUnder(fleet, { answer: { status: 200 } })));
    for (const code of codes) await fleet.caseOpens('order-missing', code);
    fleet.erp.typeIn(codes[0]);
    await fleet.post(`/v1/orders/${codes[1]}/mark-entered`);
    await fleet.post(`/v1/orders/${codes[2]}/dismiss`);
    await caseEnds(fleet);
    const orders = await Promise.all(codes.map(fleet.order));
    expect(orders.map(({ state }) => state)).toEqual(['delivered', 'delivered', 'dismissed']);
  });

  test('counts as marked when a list marks it as entered', async ({ start }) => {
    const fleet = await start({ env });
    const code = await payUnder(fleet, { answer: { status: 200 } });
    await fleet.caseOpens('order-missing', code);
    const mark = (dryRun) => markEntered(fleet.ctx, [code], { operator: 'ana', reason: 'typed' }, dryRun);
    expect([await mark(true), await mark(false), await mark(false)]).toMatchObject([
      { marked: 1, alreadyDelivered: 0 },
      { marked: 1, alreadyDelivered: 0 },
      { marked: 0, alreadyDelivered: 1 },
    ]);
  });

  test('is not resent once its payment has been reversed', async ({ start }) => {
    const fleet = await start({ env });
    const code = await payUnder(fleet, { answer: { status: 200 } });
    await fleet.caseOpens('order-missing', code);
    await fleet.pied.save(code, { payment: { type: 'pix', status: 'refunded' } });
    await fleet.caseOpens('order-changed', code);
    expect((await fleet.post(`/v1/orders/${code}/resend`)).json.state).toBe('captured');
  });
});

describe('a lookup that answers 200 with an empty list', () => {
  test('delivers nothing, opens a case, and lets an operator send the order once', async ({ start }) => {
    const fleet = await start({ env });
    fleet.erp.lookups.always(EMPTY_LIST);
    const code = await payUnder(fleet);
    await fleet.caseOpens('lookup-untrusted');
    expect([(await fleet.order(code)).state, fleet.insertsOf(code)]).toEqual(['queued', []]);

    await doubleClick(fleet, code, 'enqueue');
    await fleet.orderReaches(code, 'delivered');
    fleet.erp.lookups.always();
    await readBack(fleet, code);
    await caseEnds(fleet);
    expect(fleet.insertsOf(code)).toHaveLength(1);
  });

  test('lets its orders go by themselves once it is mended', async ({ start }) => {
    const fleet = await start({ env });
    fleet.erp.lookups.always(EMPTY_LIST);
    const code = await payUnder(fleet);
    await fleet.caseOpens('lookup-untrusted');
    fleet.erp.lookups.always();
    await readBack(fleet, code);
    await caseEnds(fleet);
    expect(fleet.insertsOf(code)).toHaveLength(1);
  });

  test('only for a moment delivers an order falsely, and reading it back opens a case', async ({ start }) => {
    const fleet = await start({ env });
    const code = newCode();
    fleet.erp.lookups.plan(code, EMPTY_LIST);
    await fleet.pied.pay(code);
    await fleet.caseOpens('order-missing', code);
    await doubleClick(fleet, code, 'resend');
    await readBack(fleet, code);
    expect(fleet.insertsOf(code)).toHaveLength(1);
  });

  test('does not settle an insert whose request was lost', async ({ start }) => {
    const fleet = await start({ env });
    fleet.erp.lookups.always(() =>
      fleet.erp.calls.some(({ kind }) => kind === 'insert') ? EMPTY_LIST : undefined,
    );
    const code = await payUnder(fleet, RESET_BEFORE);
    await fleet.orderReaches(code, 'escalated');
    await fleet.caseOpens('lookup-untrusted');
    expect(fleet.insertsOf(code)).toHaveLength(1);
  });
});

describe('a true delivery', () => {
  test("keeps the ERP's id, is read back past a lag, and is not sent again by a resend", async ({
    start,
  }) => {
    const fleet = await start();
    fleet.erp.lookupLag = 1500;
    const code = await payUnder(fleet);
    await fleet.orderReaches(code, 'delivered');
    expect((await fleet.post(`/v1/orders/${code}/resend`)).json.detail).toContain('still looking');
    expect((await readBack(fleet, code)).erpId).toBe('1');
    expect((await fleet.request('GET', `/console/orders/${code}`)).text).toMatch(/Id in the ERP<\/dt><dd>1</);

    expect((await fleet.post(`/v1/orders/${code}/resend`)).status).toBe(200);
    await readBack(fleet, code);
    expect([fleet.insertsOf(code).length, await fleet.openCases()]).toEqual([1, []]);
  });

  test.for([
    ['answered', undefined],
    ['left unanswered', RESET_AFTER],
  ])('that is there twice after an insert that was %s opens a case', async ([, fault], { start }) => {
    const fleet = await start();
    const twice = { answer: { status: 200, body: { id: 'A-7', copies: 2 } } };
    fleet.erp.lookups.always((code) => (fleet.erp.entriesOf(code).length > 0 ? twice : undefined));
    const code = await payUnder(fleet, fault);
    expect((await fleet.caseOpens('order-duplicate', code)).happened).toContain('2 copies');
  });
});

test("with no lookup, a resend goes on the operator's word, and a repeated request does not", async ({
  start,
}) => {
  const fleet = await start({ env: { ERP_LOOKUP_URL: '', INQUIRY_GRACE: '1m' } });
  const code = await payUnder(fleet, { answer: { status: 200, body: { sucesso: false } } });
  await fleet.orderReaches(code, 'delivered');
  expect((await fleet.post(`/v1/orders/${code}/resend`)).status).toBe(200);
  await fleet.orderReaches(code, 'delivered');
  expect((await fleet.post(`/v1/orders/${code}/resend`)).status).toBe(409);
  expect(fleet.erp.entriesOf(code)).toHaveLength(1);
});
