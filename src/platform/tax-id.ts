import { z } from 'zod';
import { FIELD } from './fields.ts';

/** A CPF or a CNPJ with its punctuation. Anything else stays as it came. */
export function taxId(text: string | null | undefined): string {
  return (text ?? '')
    .replace(/^(\d{3})(\d{3})(\d{3})(\d{2})$/, '$1.$2.$3-$4')
    .replace(/^(\w{2})(\w{3})(\w{3})(\w{4})(\d{2})$/, '$1.$2.$3/$4-$5');
}

export function withoutPunctuation(written: string): string {
  return written.toUpperCase().replace(/[^0-9A-Z]/g, '');
}

/** Gives the number with no punctuation. A CNPJ may have letters in its first twelve places. */
export const taxIdField = z
  .string()
  .max(30)
  .overwrite((written) => written.replace(/[\s./-]/g, '').toUpperCase())
  .regex(/^(\d{11}|[0-9A-Z]{12}\d\d)$/, FIELD.notTaxId.code);

/**
 * What people type to get past a form: one digit repeated, as in 111.111.111-11 or 11.111.111/0001-91, a word, or a
 * few characters. So is 123.456.789 or a row of zeros, unless its check digits hold. It identifies nobody.
 * The number must have no punctuation.
 */
export function isPlaceholder(number: string): boolean {
  if (/^(0*(\d)\2*|([1-9])\3{7}\d{6}|([1-9])\4{8}\d\d|\D*|.{0,4})$/.test(number)) return true;
  return /^(12345678|00000000)/.test(number) && checkedKind(number) === null;
}

/** What a number with no punctuation is, by its check digits. Null if they are wrong, and for a CNPJ with letters. */
export function checkedKind(number: string): 'cpf' | 'cnpj' | null {
  if (/^\d{11}$/.test(number) && checkDigitsHold(number, 11)) return 'cpf';
  if (/^\d{14}$/.test(number) && checkDigitsHold(number, 9)) return 'cnpj';
  return null;
}

/** Modulo 11, with weights that rise from 2 at the right and start again after `topWeight`. */
function checkDigitsHold(number: string, topWeight: number): boolean {
  const digits = number.split('').map(Number);
  const holdsAt = (place: number): boolean => {
    const before = digits.slice(0, place).toReversed();
    const rest = before.reduce((sum, digit, index) => sum + digit * (2 + (index % (topWeight - 1))), 0) % 11;
    return digits.at(place) === (rest < 2 ? 0 : 11 - rest);
  };
  return Number(number) > 0 && holdsAt(-2) && holdsAt(-1);
}
