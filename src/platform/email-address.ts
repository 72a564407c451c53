import { domainToASCII, domainToUnicode } from 'node:url';
import { z } from 'zod';

/**
 * Any name at any domain, with accents or without. Postgres may know the letter case of A to Z alone, so other letters
 * are put in lower case here.
 */
export const emailField = z
  .string()
  .overwrite((written) =>
    written
      .trim()
      .normalize()
      .replace(/\P{ASCII}/gu, (letter) => letter.toLowerCase()),
  )
  .max(255)
  .regex(/^[^\s@\p{C}]+@[^\s@.\p{C}]+(\.[^\s@.\p{C}]+)+$/u, 'must be an e-mail address');

function withDomain(address: string, spell: (domain: string) => string): string {
  return address.replace(/(?<=@)[^@]+$/, (domain) => spell(domain) || domain);
}

/** With an accented domain as DNS has it: ana@ação.com.br is ana@xn--ao-siap.com.br. */
export function withAsciiDomain(address: string): string {
  return /\P{ASCII}/u.test(address) ? withDomain(address, domainToASCII) : address;
}

/** The ways to write one address, in lower case. Some browsers hand a shop the domain as DNS has it. */
export function spellingsOf(address: string): string[] {
  const written = address.normalize().toLowerCase();
  const accented = written.includes('xn--') ? withDomain(written, domainToUnicode) : written;
  return [...new Set([written, withAsciiDomain(written), accented])];
}
