import { stringify } from 'csv-stringify/sync';
import { DateTime } from 'luxon';
import { voiceOf } from '../core/messages.ts';
import type { WrongfulCharge } from '../payments/wrongful-charges.ts';
import type { Moment } from '../platform/transaction.ts';

/** As a Brazilian spreadsheet opens it, whatever the language: `;`, a decimal comma, day first, and a BOM for the accents. */
export function wrongfulChargesCsv(charges: readonly WrongfulCharge[], { settings, now }: Moment): string {
  const { say } = voiceOf(settings);
  const time = (at: Date | null): string =>
    at ? DateTime.fromJSDate(at, { zone: settings.calendar.zone }).toFormat('dd/MM/yyyy HH:mm:ss') : '';
  const yesNo = (holds: boolean): string => (holds ? say('yes', 'sim') : say('no', 'não'));

  const columns: [heading: string, cell: (charge: WrongfulCharge) => string][] = [
    [say('Payment', 'Pagamento'), ({ paymentId }) => paymentId],
    [say('Purchase', 'Compra'), ({ purchaseId }) => asText(purchaseId)],
    [say('Request id', 'Requisição'), ({ requestId }) => requestId],
    ['TID', ({ tid }) => asText(tid ?? '')],
    [say('Amount', 'Valor'), ({ amountCents }) => (amountCents / 100).toFixed(2).replace('.', ',')],
    [say('Cause', 'Causa'), ({ cause }) => cause],
    [say('Charged at', 'Cobrado em'), ({ chargedAt }) => time(chargedAt)],
    [say('Found at', 'Descoberto em'), ({ foundAt }) => time(foundAt)],
    [say('Refund due at', 'Prazo de estorno'), ({ refundBy }) => time(refundBy)],
    [say('Refunded at', 'Estornado em'), ({ refundedAt }) => time(refundedAt)],
    [say('Late', 'Atrasado'), ({ refundedAt, refundBy }) => yesNo((refundedAt ?? now) > refundBy)],
    [say('Duplicate', 'Duplicidade'), ({ duplicate }) => yesNo(duplicate)],
  ];
  const rows = charges.map((charge) => columns.map(([, cell]) => cell(charge)));
  return stringify([columns.map(([heading]) => heading), ...rows], {
    delimiter: ';',
    record_delimiter: 'windows',
    bom: true,
    escape_formulas: true,
  });
}

// A spreadsheet rounds a long number and drops its leading zeros. Some trim a cell before they look for a formula.
function asText(value: string): string {
  return /^(0\d+|\d{12,}|\d+e\d+)$/i.test(value) ? `'${value}` : value.trimStart();
}
