import { Problem } from '../platform/http/problem.ts';
import type { Text } from '../platform/language.ts';

// Whole reais, grouped or not, and then the centavos after the other mark.
const SPELLINGS = [
  /^([1-9]\d{0,2}(?:\.\d{3}){1,3}|\d{1,12})(?:,(\d\d?))?$/,
  /^([1-9]\d{0,2}(?:,\d{3}){1,3}|\d{1,12})(?:\.(\d\d?))?$/,
];

const refusal = (words: Text): Problem => new Problem(400, 'invalid-request', words);

/** Reais as a person types them, in cents. It moves money, so it takes less than a spreadsheet's reader does, and never guesses. */
export function typedCents(typed: unknown): number {
  const text = typeof typed === 'string' ? typed.trim().replace(/^R\$\s*/i, '') : '';
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(text)) {
    const example = `${text.replace(',', '.')},00`;
    throw refusal({
      en: `"${text}" can be read in two ways. Type the centavos too, as in ${example}. Nothing was done.`,
      ptBR: `"${text}" pode ser lido de dois jeitos. Digite também os centavos, como em ${example}. Nada foi feito.`,
    });
  }
  const [, reais = '', centavos = ''] = SPELLINGS.map((spelling) => spelling.exec(text)).find(Boolean) ?? [];
  const cents = Number(reais.replace(/\D/g, '') + centavos.padEnd(2, '0'));
  if (cents > 0) return cents;
  throw refusal({
    en: 'Type an amount in reais that is above zero, in figures only, such as 150,00. Nothing was done.',
    ptBR: 'Digite um valor em reais maior que zero, só com algarismos, como 150,00. Nada foi feito.',
  });
}
