import { dayOf } from '../cielo/days.ts';
import type { CieloSale } from '../cielo/ledger.ts';
import { dailyFile } from '../cielo/statements.ts';
import type { ErpEntry } from '../erp.ts';
import { asOperator, hasBeen, pay, type Stage, until } from './story.ts';

interface Proof {
  checking: boolean;
  orders: Wing<{ code: string; piedCents: number; erpCents: number }>;
  payments: Wing<{ purchaseId: string; recordedCents: number; listedCents: number }>;
}

interface Wing<Difference> {
  verdict: string;
  differences: (Difference & { kind: string })[];
}

export async function proof(stage: Stage): Promise<void> {
  const { say } = stage;
  const began = Date.now();
  say('Four orders are paid and delivered. Four cards are charged, and the last is refunded.');
  await Promise.all([deliverOrders(stage), takePayments(stage)]);
  spoilErp(stage);
  await uploadSpoiltFiles(stage, began);

  say('Nothing has told Vigia of the changes in the ERP. Finance asks for the proof.');
  const period = { from: dayOf(began), to: dayOf(Date.now()) };
  const page = `proof?${new URLSearchParams(period)}`;
  const read = (): Promise<Proof> => asOperator(stage, `/v1/${page}`);
  await asOperator(stage, '/v1/proof', period);
  await until(stage, async () => !(await read()).checking);
  say(inWords(await read()));
  say(`Each difference has a case. Close it with a reason to explain it. See ${stage.url}/console/${page}`);
}

const CODES = ['260092001', '260092002', '260092003', '260092004'] as const;

async function deliverOrders(stage: Stage): Promise<void> {
  for (const code of CODES) await stage.pied.pay(code);
  const read = (code: string): Promise<{ readBackAt?: string }> => asOperator(stage, `/v1/orders/${code}`);
  await until(stage, async () => (await Promise.all(CODES.map(read))).every(({ readBackAt }) => readBackAt));
}

async function takePayments(stage: Stage): Promise<void> {
  for (const purchaseId of ['cart-1', 'cart-2', 'cart-3', 'cart-4']) {
    const payment = await pay(stage, purchaseId, 'approved');
    await hasBeen(stage, payment, 'confirmed');
    if (purchaseId !== 'cart-4') continue;
    await asOperator(stage, `/v1/payments/${payment.id}/refund`, 'returned');
    await hasBeen(stage, payment, 'refunded');
  }
}

function spoilErp({ erp, say }: Stage): void {
  const [, deleted, repriced, cancelled] = CODES;
  const saleOf = (code: string): ErpEntry => erp.entriesOf(code)[0] as ErpEntry;
  say(`In the ERP, somebody deletes ${deleted}, reprices ${repriced} and cancels ${cancelled}.`);
  erp.remove(deleted);
  saleOf(repriced).totalCents = 1_000_000;
  saleOf(cancelled).cancelled = true;
}

/** They come early here. A refund may be listed a day late, so it takes two to show that one is absent. */
async function uploadSpoiltFiles(stage: Stage, began: number): Promise<void> {
  stage.say(
    "Cielo's next files lack the sale of cart-2, have another amount for cart-3, and lack the refund of cart-4.",
  );
  const [plain, , repriced, refunded] = stage.cielo.sales as [CieloSale, CieloSale, CieloSale, CieloSale];
  const listed = [plain, { ...repriced, amount: 119_900 }, { ...refunded, status: 2 }];
  for (const day of new Set([dayOf(began, 1), dayOf(Date.now(), 1), dayOf(Date.now(), 2)]))
    await asOperator(stage, `/v1/statements?name=${day}`, new Blob([new Uint8Array(dailyFile(listed, day))]));
}

const money = new Intl.NumberFormat('en', { style: 'currency', currency: 'BRL' });

function inWords({ orders, payments }: Proof): string {
  const reais = (cents: number): string => money.format(cents / 100);
  return [
    `Orders: ${orders.verdict}`,
    ...orders.differences.map(
      ({ code, kind, piedCents, erpCents }) =>
        `  ${code} ${kind}: PIED ${reais(piedCents)}, ERP ${reais(erpCents)}`,
    ),
    `Payments: ${payments.verdict}`,
    ...payments.differences
      .map(
        ({ purchaseId, kind, recordedCents, listedCents }) =>
          `  ${purchaseId} ${kind}: Vigia ${reais(recordedCents)}, Cielo ${reais(listedCents)}`,
      )
      .sort(),
  ].join('\n');
}
