import { describe, expect } from 'vitest';
import { product } from '../../sandbox/pied/orders.ts';
import { fetching } from '../../src/orders/intake/fetch.ts';
import { MINUTE, SECOND } from '../../src/platform/time.ts';
import { dueNudges } from '../../src/work/due.ts';
import { test } from '../support/fixtures.ts';
import { replay } from '../support/replay.ts';

const at = (time) => `2026-09-16T${time}`;
const later = (day, ms) => day.advanceTo(day.now().getTime() + ms);
const fetchesOf = ({ pied }, code) => pied.calls.filter((call) => call.code === code).length;

/** Order 1 is paid and delivered at 09:00, and it is now a minute later. */
async function deliveredAtNine(start) {
  const day = await replay(start, at('09:00'), { env: { PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '2026-09-01' } });
  await day.pied.pay('1');
  await later(day, MINUTE);
  expect(day.erp.ledger).toHaveLength(1);
  return day;
}

describe('a thin webhook about a delivered order', () => {
  test.for([
    ['address', () => ({ freight: { address: { patio: 'Rua Nova' } } }), 'is now Rua Nova'],
    ['billed party', () => ({ invoice: { razaoSocial: 'Outro Cliente' } }), 'is now Outro Cliente'],
    [
      'product',
      ({ products }) => ({ products: products.with(0, product('MOD-555', 'Módulo 555 W', 10, 620)) }),
      'is now 10 × MOD-555',
    ],
  ])('that cannot show its new %s opens a case in seconds', async ([, change, words], { start }) => {
    const day = await deliveredAtNine(start);
    await day.pied.save('1', change(day.pied.orders.get('1')));
    await later(day, 5 * SECOND);
    expect(await day.openCases()).toMatchObject([
      { kind: 'order-changed', happened: expect.stringContaining(words) },
    ]);
    expect(day.erp.ledger).toHaveLength(1);
  });

  test('that changes nothing in the ERP costs one fetch, and raises nothing', async ({ start }) => {
    const day = await deliveredAtNine(start);
    await day.pied.save('1', { stockStatus: 'Separado' });
    await later(day, 20 * MINUTE);
    expect([fetchesOf(day, '1'), day.told()]).toEqual([2, []]);
  });

  test("whose fetch fails keeps the ERP's answer, and is fetched again after any unsent order", async ({
    start,
  }) => {
    const day = await deliveredAtNine(start);
    const { lastAnswer } = await day.order('1');
    day.pied.fetches.plan(null, { answer: { status: 500 } }, { answer: { status: 500 } });
    await day.pied.save('1', { invoice: { razaoSocial: 'Outro Cliente' } });
    await later(day, SECOND);
    await day.pied.pay('2');
    await later(day, 30 * SECOND);
    expect([fetchesOf(day, '1'), (await day.order('1')).lastAnswer]).toEqual([2, lastAnswer]);
    expect((await day.request('GET', '/console/orders/1')).text).not.toContain('The last try to fetch');

    const fetches = await dueNudges(day.ctx, fetching);
    expect(fetches.map(({ name, priority }) => [name, priority])).toEqual([
      ['order 2', 0],
      ['order 1', 1],
    ]);
    day.ctx.nudge(fetches);
    await later(day, 5 * SECOND);
    expect(await day.openCases('1')).toMatchObject([{ kind: 'order-changed' }]);
  });

  test('and a flood of them spend a fifth of the budget, and delay neither a paid order nor a look', async ({
    start,
  }) => {
    const day = await deliveredAtNine(start);
    for (let count = 0; count < 30; count++) {
      await day.pied.save('1');
      await later(day, SECOND);
    }
    expect(fetchesOf(day, '1')).toBe(20);

    await day.pied.save('1', { invoice: { razaoSocial: 'Outro Cliente' } });
    await day.pied.pay('2');
    await later(day, SECOND);
    expect([(await day.order('2')).state, await day.openCases()]).toEqual(['delivered', []]);
    await later(day, 3 * MINUTE + 5 * SECOND);
    expect(await day.openCases()).toMatchObject([{ kind: 'order-changed' }]);
  });
});
