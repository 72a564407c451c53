import { costing } from '../../sandbox/pied/orders.ts';
import { readErpList } from '../../src/adapters/sheets/erp-list.ts';
import { transact } from '../../src/platform/db/transaction.ts';
import { checkAfresh } from '../../src/proof/check.ts';
import { newCode, times } from './fixtures.ts';
import { proofOf } from './proof.ts';

// For tests of the orders' side of the proof.

export const NO_PAYMENTS = { CIELO_MERCHANT_ID: '', CIELO_MERCHANT_KEY: '' };

export const UNPAID = { payment: { type: 'pix', status: 'pending' } };

/** Waits until no order is on its way, or still to be read back. */
export const atRest = (fleet) =>
  fleet.until(async () => {
    const busy = await fleet.sql(`
      select from inbox where state = 'pending'
      union all select from orders join calls on subject = code
      where calls.state in ('due', 'out', 'asking') and missing_since is null`);
    return busy.length === 0;
  });

/** Pays orders of R$ 100.00, R$ 200.00 and so on, and gives their codes once they are in the ERP. */
export async function deliver(fleet, count) {
  const codes = times(count, newCode);
  for (const [index, code] of codes.entries()) await fleet.pied.pay(code, costing(100 * (index + 1)));
  await atRest(fleet);
  return codes;
}

/** What the ERP's staff would export. */
export function exportOf({ erp }) {
  const rows = erp.ledger.map(({ code, totalCents, cancelled }) =>
    [code, (totalCents / 100).toFixed(2).replace('.', ','), cancelled ? 'Cancelado' : 'Faturado'].join(';'),
  );
  return ['Pedido;Valor total;Situação', ';12,00;Faturado', ...rows].join('\n');
}

/** Checks some days against an export, and gives the orders' proof. */
export async function checkExport(fleet, text, from, to = from) {
  await transact(fleet.ctx, (tx) => checkAfresh(tx, { from, to }, 'admin', readErpList(Buffer.from(text))));
  return fleet.until(async () => {
    const { checking, orders } = await proofOf(fleet, from, to);
    return !checking && orders;
  });
}

export const differencesIn = ({ differences }) =>
  differences
    .map(({ code, kind, piedCents, erpCents }) => [code, kind, piedCents, erpCents])
    .sort(([a], [b]) => a.localeCompare(b));

/** The open cases about orders, by code. */
export const orderCases = async (fleet) =>
  (await fleet.openCases())
    .filter(({ kind }) => kind.startsWith('order-'))
    .sort((a, b) => a.subject.localeCompare(b.subject));
