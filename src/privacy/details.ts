import type { ChangedValues } from '../orders/changes.ts';
import type { StoredPayment } from '../payments/payment.ts';
import { isPlaceholder } from '../platform/tax-id.ts';
import type { Party } from '../ports/observation.ts';

/** As much of a party as a record holds. */
export type Details = Partial<Party>;

/** Nothing for a placeholder, or for whatever else PIED was given in place of a tax number. */
export function realTaxId(taxId: string | null | undefined): string | null {
  return taxId && taxId.length >= 11 && !isPlaceholder(taxId) ? taxId : null;
}

export function customerOf({ customerName, customerTaxId, customerEmail }: StoredPayment): Details {
  return { name: customerName, taxId: customerTaxId, email: customerEmail };
}

/** An order as it stood before or after the change that an `order-changed` case reports. */
export type Side = Partial<ChangedValues>;

export function sidesOf({ details }: { details: unknown }): Side[] {
  const { before, after } = details as { before?: Side; after?: Side };
  return [before, after].filter((side) => side !== undefined);
}

/** Such a case gives the billed party as "name, tax number", and only if that is what changed. */
export function billedIn({ customer }: Side): Details | undefined {
  if (!customer) return undefined;
  const taxId = /(?<=^|, )[0-9A-Z]*\d$/.exec(customer)?.[0] ?? null;
  return { name: taxId ? customer.slice(0, -`, ${taxId}`.length) : customer, taxId };
}
