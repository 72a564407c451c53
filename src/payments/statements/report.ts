import { stringify } from 'csv-stringify/sync';
import { DateTime } from 'luxon';
import { z } from 'zod';
import type { Settings } from '../../platform/config/settings.ts';
import type { Context } from '../../platform/context.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import type { Download } from '../../platform/http/route.ts';
import { languageOf } from '../../platform/language.ts';
import { FIELD } from '../../platform/messages/fields.ts';
import { type Period, readWrongfulCharges, type WrongfulCharge } from '../refunds/wrongful-charges.ts';

const day = z.iso.date(FIELD.notDate());

export const reportPeriod = z
  .object({ from: day.default('2000-01-01'), to: day.default('2999-12-31') })
  .refine(({ from, to }) => from <= to, { path: ['to'], message: FIELD.beforeFrom() });

/** Days of business time, both included. */
export function periodOf({ calendar }: Settings, { from, to }: z.infer<typeof reportPeriod>): Period {
  const startOf = (date: string, days = 0): Date =>
    DateTime.fromISO(date, { zone: calendar.zone }).plus({ days }).toJSDate();
  return { from: startOf(from), to: startOf(to, 1) };
}

export function reportOf({ db, settings, now }: Context, days: z.infer<typeof reportPeriod>): Download {
  const moment = { settings, now: now() };
  async function* parts(): AsyncGenerator<string> {
    let isFirst = true;
    for await (const charges of readWrongfulCharges(db, settings, periodOf(settings, days))) {
      yield wrongfulChargesCsv(charges, moment, isFirst);
      isFirst = false;
    }
  }
  return { name: 'wrongful-charges.csv', parts: parts() };
}

/** As a Brazilian spreadsheet opens it, whatever the language: `;`, a decimal comma, day first, and a BOM for the accents. */
export function wrongfulChargesCsv(
  charges: readonly WrongfulCharge[],
  { settings, now }: Moment,
  withHeader = true,
): string {
  const { say } = languageOf(settings);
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
  return stringify(withHeader ? [columns.map(([heading]) => heading), ...rows] : rows, {
    delimiter: ';',
    record_delimiter: 'windows',
    bom: withHeader,
    escape_formulas: true,
  });
}

// A spreadsheet rounds a long number and drops its leading zeros. Some trim a cell before they look for a formula.
function asText(value: string): string {
  return /^(0\d+|\d{12,}|\d+e\d+)$/i.test(value) ? `'${value}` : value.trimStart();
}
