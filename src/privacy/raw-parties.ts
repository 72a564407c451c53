import { z } from 'zod';
import { readJsonAs } from '../calls/json.ts';
import { blocksWith } from '../orders/inbox/raw-text.ts';
import { withoutPunctuation } from '../platform/tax-id.ts';
import { realTaxId } from './details.ts';
import { isPerson, type Person } from './person.ts';

// A budget, or an event that could not be read, is never parsed. Its parties are found by PIED's names for them.

/** The brace that opens the billed party or the installer. */
export const PARTY = String.raw`\{(?<="(?:invoice|company)"\s*:\s*\{)`;

const NAME = /"(?:razaoSocial|companyName)"\s*:\s*("(?:[^"\\]|\\.)*")/;

export function partyBlocks(text: string): string[] {
  return blocksWith(text, new RegExp(PARTY, 'g'));
}

export function isBlockOf(person: Person, block: string): boolean {
  const field = (name: string): string =>
    new RegExp(String.raw`"${name}"\s*:\s*"?([^",}]*)`).exec(block)?.[1] ?? '';
  const taxIds = ['cnpj', 'cpf'].flatMap((name) => realTaxId(withoutPunctuation(field(name))) ?? []);
  const name = readJsonAs(z.string(), NAME.exec(block)?.[1] ?? '');
  return isPerson(person, {
    name: name.ok ? name.value : null,
    taxId: taxIds[0] ?? null,
    email: field('email').trim(),
  });
}
