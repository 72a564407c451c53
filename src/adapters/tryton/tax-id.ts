import { checkedKind } from '../../platform/tax-id.ts';

/** A LIKE pattern for the number with any punctuation between its groups. It may match other numbers too. */
export function taxIdPattern(taxId: string): string {
  const groups = taxId.length === 14 ? /^(..)(...)(...)(....)(..)$/ : /^(...)(...)(...)(..)$/;
  return `%${groups.exec(taxId)?.slice(1).join('%') ?? taxId}%`;
}

/** Null for a number that Tryton would refuse under a type: wrong check digits, or a CNPJ with letters. */
export function identifierType(taxId: string): 'br_cpf' | 'br_cnpj' | null {
  const kind = checkedKind(taxId);
  return kind && `br_${kind}`;
}
