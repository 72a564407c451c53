import { isRounded } from './sheet.ts';

/** The order code in a cell, however a spreadsheet has dressed it. */
export function codeIn(cell = ''): string | undefined {
  const value = cell.normalize('NFKC').replace(/^#/, '');
  const [, unit = '', decimals = '', exponent] = /^(\d)[.,](\d+)e\+(\d+)$/i.exec(value) ?? [];
  if (decimals.length === Number(exponent)) return unit + decimals;
  // As a number: 260.082.900, 260082900,00 or 0260082900.
  const [, whole] = /^(\d+|\d{1,3}(?:([.,\s\ufffd])\d{3})(?:\2\d{3})+)(?:[.,]0{1,2})?$/.exec(value) ?? [];
  if (whole) return whole.replace(/\D/g, '').replace(/^0+(?=[1-9]\d{8}$)/, '');
  return /^(?=.*\d)(?!\d{4}-\d\d-\d\d$)[A-Za-z0-9][\w-]{0,63}$/.test(value) ? value : undefined;
}

/** Every code that PIED is known to have given has nine digits. Others are read too, but prove nothing about a column. */
export function isPiedCode(cell?: string): boolean {
  return /^\d{9}$/.test(codeIn(cell) ?? '');
}

const FAILED_FORMULA = /^(#[A-Z/]+\d?[!?]?|n\/[ad]|nan|inf(inity)?)$/i;

/** Whether a spreadsheet has lost what the cell held. */
export function isLost(cell = ''): boolean {
  return isRounded(cell) || FAILED_FORMULA.test(cell);
}

/** Whether a cell that gives no code may yet stand for an order. */
export function isSpoiltCode(cell = ''): boolean {
  return isLost(cell) || /\d{6}|\d\.\d{3}\.\d{3}(?!\/)/.test(cell);
}
