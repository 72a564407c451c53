import { z } from 'zod';
import { withAsciiDomain } from '../../platform/email-address.ts';

// Brands, names and addresses as Cielo takes them.

export const BRANDS: Record<string, RegExp> = {
  Visa: /^visa$/,
  Master: /^master(card)?$/,
  Amex: /^(amex|americanexpress)$/,
  Elo: /^elo$/,
  Aura: /^aura$/,
  JCB: /^jcb$/,
  Diners: /^diners(club)?(international)?$/,
  Discover: /^discover$/,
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

/** Cielo does not say which addresses it takes, and needs none. So only a plain one is sent, and no other can cost a sale. */
export function emailOf(written: string): string | undefined {
  return z.email().max(255).safeParse(withAsciiDomain(written)).data;
}
