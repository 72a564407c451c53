import type { z } from 'zod';
import type { Context } from '../platform/context.ts';
import { recordExport } from '../platform/history/exports.ts';
import { type CsvColumn, csvDownload } from '../platform/http/csv.ts';
import { periodOf } from '../platform/http/period.ts';
import type { Download } from '../platform/http/route.ts';
import { languageOf } from '../platform/language.ts';
import { taxId } from '../platform/tax-id.ts';
import type { StoredPayment } from './payment.ts';
import { listPayments, paymentsQuery } from './queries.ts';
import { standingOf } from './standing.ts';
import { type PaymentView, viewOf } from './view.ts';

export const paymentsExportQuery = paymentsQuery.omit({ limit: true, cursor: true });

interface Row {
  payment: StoredPayment;
  view: PaymentView;
}

export async function exportPayments(
  ctx: Context,
  query: z.infer<typeof paymentsExportQuery>,
  operator: string,
): Promise<Download> {
  const { db, settings } = ctx;
  const language = languageOf(settings);
  const { say } = language;
  const listing = await listPayments(db, { ...query, period: periodOf(settings, query) });
  async function* batches(): AsyncGenerator<Row[]> {
    for await (const rows of listing.batches())
      yield rows.map((payment) => ({ payment, view: viewOf(settings, payment) }));
  }
  const columns: CsvColumn<Row>[] = [
    [say('Payment', 'Pagamento'), ({ view }) => view.id],
    [say('Purchase', 'Compra'), ({ view }) => view.purchaseId],
    [say('State', 'Estado'), ({ payment }) => standingOf(language, payment).label],
    [say('Amount', 'Valor'), ({ view }) => ({ cents: view.amountCents })],
    [say('Installments', 'Parcelas'), ({ view }) => view.installments],
    [say('Refunded', 'Estornado'), ({ view }) => ({ cents: view.refundedCents })],
    [say('Charged back', 'Contestado'), ({ view }) => ({ cents: view.chargedBackCents })],
    [say('Customer', 'Cliente'), ({ payment }) => payment.customerName],
    [say('Tax number', 'CPF ou CNPJ'), ({ payment }) => taxId(payment.customerTaxId)],
    [say('Request id', 'Requisição'), ({ view }) => view.requestId],
    ['TID', ({ view }) => view.tid],
    ['NSU', ({ view }) => view.nsu],
    [say('Authorization', 'Autorização'), ({ view }) => view.authorizationCode],
    [say('Accepted at', 'Aceito em'), ({ view }) => view.acceptedAt],
    [say('Confirmed at', 'Confirmado em'), ({ payment }) => payment.confirmedAt],
    [say('Captured', 'Capturado'), ({ view }) => ({ cents: view.capturedCents })],
  ];
  await recordExport(ctx, 'payments', query, operator);
  return csvDownload(settings, 'payments.csv', columns, batches());
}
