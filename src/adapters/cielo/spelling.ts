import type { Acquirer } from '../../ports/acquirer.ts';

// Brands and names as Cielo takes them.

const BRANDS: Record<string, RegExp> = {
  Visa: /^visa$/,
  Master: /^master(card)?$/,
  Amex: /^(amex|americanexpress)$/,
  Elo: /^elo$/,
  Aura: /^aura$/,
  JCB: /^jcb$/,
  Diners: /^diners(club)?(international)?$/,
  Discover: /^discover$/,
  Hipercard: /^hipercard$/,
};

export function brandOf(written: string): string | undefined {
  const key = written.toLowerCase().replaceAll(' ', '');
  return Object.keys(BRANDS).find((brand) => BRANDS[brand]?.test(key));
}

/** Cielo takes no digit or special character, so "João D'Ávila 2" goes as "Joao DAvila". */
export function nameOf(written: string): string {
  return written
    .normalize('NFKD')
    .replace(/[\p{M}'’]/gu, '')
    .replace(/[^A-Za-z]+/g, ' ')
    .trim()
    .slice(0, 255);
}

export const objections: Acquirer['objections'] = ({ brand, customerName }) => [
  ...(brandOf(brand)
    ? []
    : [{ field: 'card.brand', message: `must be one of ${Object.keys(BRANDS).join(', ')}` }]),
  ...(nameOf(customerName) ? [] : [{ field: 'customer.name', message: 'must hold Latin letters' }]),
];
