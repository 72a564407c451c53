import { expect } from 'vitest';
import { costing } from '../../sandbox/pied/orders.ts';
import { dayOf } from '../../src/platform/days.ts';
import { eventually } from '../support/eventually.ts';
import { newCode, test, times } from '../support/fixtures.ts';
import { differencesIn, orderCases } from '../support/paid-orders.ts';
import { decimal } from '../support/tryton.ts';

/** Declares the test. `running` gives the Tryton that the file has started. */
export function testProof(running) {
  test('agrees on an untouched month, and names a deleted, a repriced, a copied and a cancelled sale', async ({
    startLive,
  }) => {
    const tryton = running();
    const env = {
      ...tryton.settings,
      ERP_CONNECTOR: 'tryton',
      ERP_LOOKUP_URL: '',
      ERP_TOKEN: '',
      ERP_TIMEOUT: '10s',
    };
    const fleet = await startLive({ env });
    const codes = times(5, newCode);
    const paidDays = [];
    for (const [index, code] of codes.entries()) {
      await fleet.pied.pay(code, costing(1000.25 * (index + 1)));
      await fleet.orderReaches(code, 'delivered');
    }
    for (const code of codes) {
      const { paidAt } = await eventually(async () => {
        const order = await fleet.order(code);
        return Boolean(order.readBackAt) && order;
      });
      paidDays.push(dayOf(fleet.ctx.settings, new Date(paidAt)));
    }
    const month = ['--from', `${paidDays[0].slice(0, 7)}-01`, '--to', paidDays.at(-1)];

    const untouched = await fleet.vigia('proof', ...month, '--json');
    const all = { count: 5, cents: 1_500_375 };
    expect([untouched.code, JSON.parse(untouched.stdout).orders]).toMatchObject([
      0,
      { verdict: 'agrees', paid: all, inErp: all },
    ]);

    const [deleted, repriced, copied, cancelled] = await tryton.read(
      'sale.sale',
      [['reference', 'in', codes]],
      ['reference', 'lines'],
    );
    await tryton.model('sale.sale.delete', [deleted.id]);
    await tryton.model('sale.line.write', [Math.min(...repriced.lines)], { unit_price: decimal('1900.00') });
    await tryton.model('sale.sale.copy', [copied.id], { reference: copied.reference });
    await tryton.model('sale.sale.cancel', [cancelled.id]);

    const touched = await fleet.vigia('proof', ...month, '--json');
    const { orders } = JSON.parse(touched.stdout);
    expect([touched.code, orders.verdict, orders.inErp]).toEqual([
      1,
      'disagrees',
      { count: 1, cents: 500_125 },
    ]);
    expect(differencesIn(orders)).toEqual([
      [codes[0], 'missing', 100_025, 0],
      [codes[1], 'total', 200_050, 190_000],
      [codes[2], 'duplicate', 300_075, 300_075],
      [codes[3], 'cancelled', 400_100, 400_100],
    ]);
    expect((await orderCases(fleet)).map(({ kind }) => kind)).toEqual([
      'order-missing',
      'order-differs',
      'order-duplicate',
      'order-differs',
    ]);
    expect(await tryton.read('sale.sale', [['reference', '=', codes[0]]])).toEqual([]);
  });
}
