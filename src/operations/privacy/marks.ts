import { type RawBuilder, sql } from 'kysely';
import { literally } from '../../orders/inbox/raw-text.ts';
import type { StoredPayment } from '../../payments/payment.ts';
import type { Condition } from '../../platform/db/rows.ts';
import { ERASED } from '../../platform/erased.ts';
import { isPlaceholder, taxId as punctuated } from '../../platform/tax-id.ts';
import type { Party } from '../../ports/observation.ts';

// How a person shows in text, whatever its case, accents and punctuation. JavaScript and Postgres both read these patterns.

/** One thing that gives a person away, with what may not stand right before and after it. */
export interface Mark {
  pattern: string;
  notBefore: string;
  notAfter: string;
}

export type Details = Partial<Party>;

const LETTER = '[a-z0-9À-ÿ]';

const isEmail = (identifier: string): boolean => identifier.includes('@');

function numberMark(number: string): Mark {
  return {
    pattern: number.split('').map(literally).join('[ ./()-]{0,2}'),
    notBefore: '[0-9]',
    notAfter: '[0-9]',
  };
}

/** For a tax number without its punctuation, or an e-mail address. */
export function identifierMark(identifier: string): Mark {
  return isEmail(identifier)
    ? { pattern: literally(identifier), notBefore: '[a-z0-9._+-]', notAfter: String.raw`\.?[a-z0-9]` }
    : numberMark(identifier);
}

const ACCENTS: Record<string, string> = {
  a: 'áàâãä',
  c: 'ç',
  e: 'éèêë',
  i: 'íìîï',
  n: 'ñ',
  o: 'óòôõö',
  u: 'úùûü',
};

// An accented letter as JSON escapes it, and as Postgres shows its bytes.
const ESCAPED = String.raw`\\+u00[c-f][0-9a-f]|(?:\\303)?\\[23][0-7][0-7]`;

function wordsOf(text: string | null | undefined): string[] {
  const plain = text?.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
  return plain?.match(/[\p{L}\p{N}]+/gu)?.slice(0, 12) ?? [];
}

export function phraseMark(words: readonly string[]): Mark {
  const anyAccent = (letter: string, accents = ACCENTS[letter] ?? ''): string =>
    `(?:[${letter}${accents}${accents.toUpperCase()}]|${ESCAPED})`;
  const pattern = words.map((word) => literally(word).replace(/[aceinou]/g, (letter) => anyAccent(letter)));
  return { pattern: pattern.join("[ .,'&/-]*"), notBefore: LETTER, notAfter: LETTER };
}

function phoneMarks(phone: string | null | undefined): Mark[] {
  // With no country code, and never so short that an amount could match.
  const digits = phone?.replace(/\D/g, '').replace(/^(55|0)(?=\d{10})/, '') ?? '';
  return digits.length < 10 ? [] : [{ ...numberMark(digits), notBefore: '[1-46-9]' }];
}

/** What gives a person away wherever it stands. A name of one word does not. */
export function marksOf({ name, tradeName, taxId, email, phone }: Details): Mark[] {
  const names = [name, tradeName].map(wordsOf).filter((words) => words.length > 1);
  const identifiers = [
    taxId && taxId.length >= 11 && !isPlaceholder(taxId) && taxId,
    email && isEmail(email) && email,
  ];
  return [
    ...identifiers.flatMap((identifier) => (identifier ? identifierMark(identifier) : [])),
    ...names.map(phraseMark),
    ...phoneMarks(phone),
  ];
}

const JOINING_WORDS = ['das', 'dos', 'del', 'van', 'von'];

/** The same for text that is known to be about them, where a first name or a street is enough. */
export function closeMarksOf(details: Details): Mark[] {
  const { name, taxId, stateRegistration, address } = details;
  const isCompany = taxId?.length === 14;
  const names = (isCompany ? [] : wordsOf(name)).filter(
    (word) => /^\p{L}{3,}$/u.test(word) && !JOINING_WORDS.includes(word),
  );
  const places = [address?.street, address?.complement, address?.district].map(wordsOf);
  const numbers = [address?.postalCode, stateRegistration].map((number) => number?.replace(/\D/g, '') ?? '');
  return [
    ...marksOf(details),
    ...places.filter((words) => words.join('').length > 5).map(phraseMark),
    ...numbers.filter((number) => number.length >= 8).map(numberMark),
    ...names.map((word) => phraseMark([word])),
  ];
}

export function customerOf({ customerName, customerTaxId, customerEmail }: StoredPayment): Details {
  return { name: customerName, taxId: customerTaxId, email: customerEmail };
}

export const ANY_TAX_NUMBER: Mark = {
  pattern: String.raw`(?:\d{3}[ .]?\d{3}[ .]?\d{3}[ -]?\d\d|\d\d[ .]?\d{3}[ .]?\d{3}[ /]?\d{4}[ -]?\d\d)`,
  notBefore: '[0-9]',
  notAfter: '[0-9]',
};

export const ANY_EMAIL: Mark = {
  pattern: String.raw`[\w.+-]+@[\w-]+(?:\.[\w-]+)+`,
  notBefore: String.raw`[\w.+-]`,
  notAfter: String.raw`\w`,
};

// Matches nothing, in both dialects.
const NOTHING = 'x^';

const anyOf = (patterns: readonly string[]): string =>
  [...new Set(patterns)].sort((a, b) => b.length - a.length).join('|') || NOTHING;

/** Without the check of what stands around each mark, which is slow in Postgres. */
export function roughPattern(marks: readonly Mark[]): string {
  return anyOf(marks.map(({ pattern }) => pattern));
}

export function patternOf(marks: readonly Mark[]): string {
  // In JSON, the letter before a mark may be that of an escaped line break.
  return anyOf(
    marks.map(
      ({ pattern, notBefore, notAfter }) =>
        String.raw`(?:(?<!${notBefore})|(?<=\\[nrt]))${pattern}(?!${notAfter})`,
    ),
  );
}

export function matcherOf(marks: readonly Mark[]): RegExp {
  return new RegExp(patternOf(marks), 'gi');
}

export function matches(text: string, matcher: RegExp): boolean {
  return text.search(matcher) >= 0;
}

export function masked(text: string, matcher: RegExp): string {
  return text.replace(matcher, ERASED);
}

/** Rewrites each text inside a JSON value. */
export function withTexts<T>(value: T, rewrite: (text: string, key: string) => string): T {
  return JSON.parse(JSON.stringify(value), (key, part: unknown) =>
    typeof part === 'string' ? rewrite(part, key) : part,
  ) as T;
}

/** Whether a text in Postgres holds one of these tax numbers or e-mail addresses. A plain search goes first, for speed. */
export function holdsIdentifier(text: RawBuilder<unknown>, identifiers: readonly string[]): Condition {
  const forms = identifiers.flatMap((identifier) =>
    isEmail(identifier) ? identifier : [identifier, punctuated(identifier)],
  );
  return sql`case when lower(${text} collate "C") like any(${forms.map((form) => `%${form.toLowerCase()}%`)}::text[])
    then ${text} ~* ${patternOf(identifiers.map(identifierMark))} else false end`;
}
