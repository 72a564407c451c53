import { z } from 'zod';
import { checkedKind } from '../../platform/tax-id.ts';
import { resultOf } from './rpc.ts';
import type { Session } from './session.ts';

/** A LIKE pattern for the number with any punctuation between its groups. It may match other numbers too. */
export function taxIdPattern(taxId: string): string {
  const groups = taxId.length === 14 ? /^(..)(...)(...)(....)(..)$/ : /^(...)(...)(...)(..)$/;
  return `%${groups.exec(taxId)?.slice(1).join('%') ?? taxId}%`;
}

// A CNPJ's type is `br_cnpj` in Tryton 6.0, and `br_vat` from 7.0 on.
const TYPES = { cpf: ['br_cpf'], cnpj: ['br_vat', 'br_cnpj'] };

const selection = z.array(z.tuple([z.string().nullable()], z.unknown()));

/** Null for a number that Tryton would refuse under a type: wrong check digits, a CNPJ with letters, or a type that is switched off. */
export async function identifierType(session: Session, taxId: string): Promise<string | null> {
  const kind = checkedKind(taxId);
  if (!kind) return null;
  const method = 'party.identifier.get_types';
  const offered = resultOf(method, await session.ask(method, []), selection);
  return TYPES[kind].find((type) => offered.some(([name]) => name === type)) ?? null;
}
