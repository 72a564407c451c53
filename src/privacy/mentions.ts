import { type Details, plainName, realTaxId } from './person.ts';

// A mention makes no record anyone's, and no text is ever rewritten around one: a name may be part of another's,
// or an ordinary word. This test only holds a whole text back from the audit or from an export.

/** In lower case, and with nothing that sets the parts of a number apart. */
export function compact(text: string): string {
  return text.toLowerCase().replace(/[-./ ()]/g, '');
}

export function mentions(text: string, { name, tradeName, taxId, email, phone, address }: Details): boolean {
  const phrases = [name, tradeName, address?.street].map(plainName).filter(Boolean);
  // A phone number is written with or without its area code.
  const codes = [realTaxId(taxId), email, phone?.replace(/\D/g, '').slice(-8), address?.postalCode]
    .map((code) => compact(code ?? ''))
    .filter((code) => code.length >= 8);
  const [words, letters] = [` ${plainName(text)} `, compact(text)];
  return (
    phrases.some((phrase) => words.includes(` ${phrase} `)) || codes.some((code) => letters.includes(code))
  );
}
