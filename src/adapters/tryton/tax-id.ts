/** A LIKE pattern for the number with any punctuation between its groups. It may match other numbers too. */
export function taxIdPattern(taxId: string): string {
  const groups = taxId.length === 14 ? /^(..)(...)(...)(....)(..)$/ : /^(...)(...)(...)(..)$/;
  return `%${groups.exec(taxId)?.slice(1).join('%') ?? taxId}%`;
}

/** Null for a number that Tryton would refuse under a type: wrong check digits, or a CNPJ with letters. */
export function identifierType(taxId: string): 'br_cpf' | 'br_cnpj' | null {
  if (/^\d{11}$/.test(taxId) && checkDigitsHold(taxId, 11)) return 'br_cpf';
  if (/^\d{14}$/.test(taxId) && checkDigitsHold(taxId, 9)) return 'br_cnpj';
  return null;
}

/** Modulo 11, with weights that rise from 2 at the right and start again after `topWeight`. */
function checkDigitsHold(taxId: string, topWeight: number): boolean {
  const digits = taxId.split('').map(Number);
  const holdsAt = (place: number): boolean => {
    const before = digits.slice(0, place).toReversed();
    const rest = before.reduce((sum, digit, index) => sum + digit * (2 + (index % (topWeight - 1))), 0) % 11;
    return digits.at(place) === (rest < 2 ? 0 : 11 - rest);
  };
  return Number(taxId) > 0 && holdsAt(-2) && holdsAt(-1);
}
