import { type RawBuilder, sql } from 'kysely';
import type { Condition } from '../platform/db/rows.ts';
import { ERASED } from '../platform/erased.ts';
import { type Details, realTaxId } from './details.ts';

// A mention makes no record anyone's, and no text is ever rewritten around one: a name may be part of another's,
// or an ordinary word. These tests only narrow a search, or hold a whole text back from the audit or an export.

const SEPARATORS = ['.', '-', '/', ' ', '(', ')'];

/** In lower case, and with nothing that sets the parts of a number apart. */
export function compact(text: string): string {
  return SEPARATORS.reduce((rest, separator) => rest.replaceAll(separator, ''), text.toLowerCase());
}

/** Whether a text in Postgres may hold one of these tax numbers or e-mail addresses. */
export function mayHold(text: RawBuilder<unknown>, identifiers: readonly string[]): Condition {
  const compacted = SEPARATORS.reduce(
    (rest, separator) => sql`replace(${rest}, ${separator}, '')`,
    sql`lower(${text} collate "C")`,
  );
  return sql`${compacted} like any(${identifiers.map((identifier) => `%${compact(identifier)}%`)}::text[])`;
}

/** Without case or accents. */
export function wordsOf(text: string | null | undefined): string[] {
  const plain = text?.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
  return plain?.match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function mentions(text: string, { name, tradeName, taxId, email, phone, address }: Details): boolean {
  const spaced = (some: string | null | undefined): string => ` ${wordsOf(some).join(' ')} `;
  const phrases = [name, tradeName, address?.street].filter((phrase) => wordsOf(phrase).length > 0);
  // A phone number is written with or without its area code.
  const codes = [realTaxId(taxId), email, phone?.replace(/\D/g, '').slice(-8), address?.postalCode]
    .map((code) => compact(code ?? ''))
    .filter((code) => code.length >= 8);
  const [words, letters] = [spaced(text), compact(text)];
  return (
    phrases.some((phrase) => words.includes(spaced(phrase))) || codes.some((code) => letters.includes(code))
  );
}

/** A copy of a JSON value, without the texts that are to go. */
export function withoutTexts<T>(value: T, isToGo: (text: string, key: string) => boolean): T {
  return JSON.parse(JSON.stringify(value), (key, part: unknown) =>
    typeof part === 'string' && isToGo(part, key) ? ERASED : part,
  ) as T;
}
