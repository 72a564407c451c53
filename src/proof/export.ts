import type { z } from 'zod';
import type { Explanation } from '../cases/queries.ts';
import { listProvenOrders } from '../orders/checks/queries.ts';
import { takesOrders } from '../orders/wing.ts';
import type { Movement } from '../payments/movements/movements.ts';
import { listPaymentDifferences, readPaymentDays } from '../payments/movements/queries.ts';
import type { DayRange } from '../platform/days.ts';
import { daysIn, spanOf } from '../platform/days.ts';
import { recordExport } from '../platform/history/exports.ts';
import type { CsvColumn } from '../platform/http/csv.ts';
import { csvDownload } from '../platform/http/csv.ts';
import { periodQuery } from '../platform/http/period.ts';
import type { Download } from '../platform/http/route.ts';
import type { Language } from '../platform/language.ts';
import { languageOf } from '../platform/language.ts';
import { taxId } from '../platform/tax-id.ts';
import type { Runtime } from '../ports/runtime.ts';
import { provenPeriod } from './period.ts';
import type { OrderRow, OrderSum, PaymentLine } from './rows.ts';
import {
  isOrderSum,
  movementsBehind,
  ORDER_SUMS,
  PAYMENT_LINES,
  proofSum,
  requireWingOf,
  withCustomers,
} from './rows.ts';
import { MOVEMENT_NAMES, movementInWords, orderInWords, SUM_NAMES } from './words.ts';

// One row for each order, and one for each charge, refund and chargeback. Each sum of the page has a column that adds up to it.

export const proofExportQuery = periodQuery.extend({
  sum: proofSum.optional().describe('Only the rows behind this sum'),
});

interface Row {
  /** Its midnight, which a spreadsheet reads as a date. */
  day: Date;
  type: string;
  name: string | null;
  standing: string;
  explanations: Explanation[];
  order?: OrderRow;
  movement?: Movement;
}

export async function exportProof(
  ctx: Runtime,
  query: z.infer<typeof proofExportQuery>,
  operator: string,
): Promise<Download> {
  const { settings } = ctx;
  const { sum } = query;
  const language = languageOf(settings);
  const period = provenPeriod({ settings, now: ctx.now() }, query);
  if (sum) requireWingOf(settings, sum);
  const hasOrders = sum ? isOrderSum(sum) : takesOrders(settings);
  const hasPayments = sum ? !isOrderSum(sum) : settings.has.acquirer;
  async function* batches(): AsyncGenerator<Row[]> {
    if (hasOrders) yield* orderRows(ctx, language, period, sum as OrderSum | undefined);
    if (hasPayments) yield* movementRows(ctx, language, period, sum as PaymentLine | undefined);
  }
  const columns = [
    ...sharedColumns(language),
    ...(hasOrders ? orderColumns(language) : []),
    ...(hasPayments ? movementColumns(language) : []),
    ...explanationColumns(language),
  ];
  await recordExport(ctx, 'proof', { ...period, sum }, operator);
  const name = [language.say('proof', 'fechamento'), period.from, period.to, sum].filter(Boolean).join('_');
  return csvDownload(settings, `${name}.csv`, columns, batches());
}

const BATCH = 500;

async function* orderRows(
  ctx: Runtime,
  language: Language,
  period: DayRange,
  sum: OrderSum | undefined,
): AsyncGenerator<Row[]> {
  const type = language.say('order', 'pedido');
  for (const day of daysIn(period)) {
    const days = { from: day, to: day };
    const midnight = spanOf(ctx.settings, days).from;
    let afterCode: string | undefined;
    do {
      const orders = await listProvenOrders(ctx, days, { sum, afterCode, limit: BATCH });
      if (orders.length === 0) break;
      yield (await withCustomers(ctx.db, orders)).map((order) => ({
        day: midnight,
        type,
        name: order.code,
        standing: orderInWords(language, order),
        explanations: order.kind ? [order] : [],
        order,
      }));
      afterCode = orders[BATCH - 1]?.code;
    } while (afterCode);
  }
}

async function* movementRows(
  ctx: Runtime,
  language: Language,
  period: DayRange,
  line: PaymentLine | undefined,
): AsyncGenerator<Row[]> {
  const keyOf = (requestId: string, { kind, sales }: Movement['differences'][number]): string =>
    `${requestId} ${kind} ${sales}`;
  for (const day of daysIn(period)) {
    const days = { from: day, to: day };
    const midnight = spanOf(ctx.settings, days).from;
    // A day at a time, so that the file keeps coming while days that are out of date are added up.
    const [summed] = await readPaymentDays(ctx, days);
    if (!summed) continue;
    const differences = await listPaymentDifferences(ctx.db, days, summed.differences);
    const explanations = new Map<string, Explanation>(
      differences.map((each) => [keyOf(each.requestId, each), each]),
    );
    for await (const movements of movementsBehind(ctx, day, line))
      yield movements.map((movement) => ({
        day: midnight,
        type: language.say(...MOVEMENT_NAMES[movement.type]),
        name: movement.purchaseId,
        standing: movementInWords(language, movement),
        explanations: movement.differences.flatMap(
          (each) => explanations.get(keyOf(movement.requestId, each)) ?? [],
        ),
        movement,
      }));
  }
}

function sharedColumns({ say }: Language): CsvColumn<Row>[] {
  return [
    [say('Day', 'Dia'), ({ day }) => day],
    [say('Type', 'Tipo'), ({ type }) => type],
    [say('Order or purchase', 'Pedido ou compra'), ({ name }) => name],
    [say('Result', 'Resultado'), ({ standing }) => standing],
  ];
}

function orderColumns({ say }: Language): CsvColumn<Row>[] {
  const centsIn = (sum: OrderSum, { place, piedCents }: OrderRow): number | null =>
    (sum === 'paid' ? place !== 'backlog' : place === sum) ? piedCents : null;
  return [
    [say('Paid at', 'Pago em'), ({ order }) => order?.paidAt],
    [say('Customer sent', 'Cliente enviado'), ({ order }) => order?.customer?.name],
    [say('Tax number sent', 'CPF ou CNPJ enviado'), ({ order }) => taxId(order?.customer?.taxId)],
    ...ORDER_SUMS.map(
      (sum): CsvColumn<Row> => [
        say(...SUM_NAMES[sum]),
        ({ order }) => order && { cents: centsIn(sum, order) },
      ],
    ),
    [say("The ERP's total", 'Total no ERP'), ({ order }) => order && { cents: order.erpCents }],
    [say('Copies in the ERP', 'Cópias no ERP'), ({ order }) => order?.copies],
    [say('Checked at', 'Conferido em'), ({ order }) => order?.checkedAt],
  ];
}

function movementColumns({ say }: Language): CsvColumn<Row>[] {
  const amounts = (heading: string, centsOf: (movement: Movement) => number): CsvColumn<Row> => [
    heading,
    ({ movement }) => movement && { cents: centsOf(movement) || null },
  ];
  return [
    [say('Payment', 'Pagamento'), ({ movement }) => movement?.paymentId],
    [say('Request id', 'Requisição'), ({ movement }) => movement?.requestId],
    ['TID', ({ movement }) => movement?.tid],
    ...(Object.keys(PAYMENT_LINES) as PaymentLine[]).map((line) =>
      amounts(say(...SUM_NAMES[line]), PAYMENT_LINES[line]),
    ),
  ];
}

function explanationColumns({ say }: Language): CsvColumn<Row>[] {
  const column = (heading: string, field: 'caseId' | 'closedBy' | 'closeReason'): CsvColumn<Row> => [
    heading,
    ({ explanations }) => [...new Set(explanations.flatMap((each) => each[field] ?? []))].join(' | '),
  ];
  return [
    column(say('Case', 'Caso'), 'caseId'),
    column(say('Explained by', 'Explicado por'), 'closedBy'),
    column(say('Reason', 'Motivo'), 'closeReason'),
  ];
}
