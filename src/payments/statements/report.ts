import type { Context } from '../../platform/context.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import { FIELD } from '../../platform/fields.ts';
import { recordExport } from '../../platform/history/exports.ts';
import { type CsvColumn, csvDownload } from '../../platform/http/csv.ts';
import { type Days, isInOrder, periodOf, periodQuery } from '../../platform/http/period.ts';
import type { Download } from '../../platform/http/route.ts';
import { languageOf } from '../../platform/language.ts';
import { readWrongfulCharges, type WrongfulCharge } from '../refunds/wrongful-charges.ts';

export const reportQuery = periodQuery.refine(isInOrder, { path: ['to'], message: FIELD.beforeFrom.code });

export async function exportWrongfulCharges(ctx: Context, days: Days, operator: string): Promise<Download> {
  const { db, settings } = ctx;
  const charges = readWrongfulCharges(db, settings, periodOf(settings, days));
  await recordExport(ctx, 'wrongful-charges', days, operator);
  return reportOf(charges, { settings, now: ctx.now() });
}

export function reportOf(
  charges: AsyncIterable<readonly WrongfulCharge[]>,
  { settings, now }: Moment,
): Download {
  const { say } = languageOf(settings);
  const columns: CsvColumn<WrongfulCharge>[] = [
    [say('Payment', 'Pagamento'), ({ paymentId }) => paymentId],
    [say('Purchase', 'Compra'), ({ purchaseId }) => purchaseId],
    [say('Request id', 'Requisição'), ({ requestId }) => requestId],
    ['TID', ({ tid }) => tid],
    [say('Amount', 'Valor'), ({ amountCents }) => ({ cents: amountCents })],
    [say('Cause', 'Causa'), ({ cause }) => cause],
    [say('Charged at', 'Cobrado em'), ({ chargedAt }) => chargedAt],
    [say('Found at', 'Descoberto em'), ({ foundAt }) => foundAt],
    [say('Refund due at', 'Prazo de estorno'), ({ refundBy }) => refundBy],
    [say('Refunded at', 'Estornado em'), ({ refundedAt }) => refundedAt],
    [say('Late', 'Atrasado'), ({ refundedAt, refundBy }) => (refundedAt ?? now) > refundBy],
    [say('Duplicate', 'Duplicidade'), ({ duplicate }) => duplicate],
  ];
  return csvDownload(settings, 'wrongful-charges.csv', columns, charges);
}
