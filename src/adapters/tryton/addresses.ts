import { z } from 'zod';
import type { Address } from '../../ports/connector.ts';
import { flag } from './rpc.ts';
import type { Session } from './session.ts';

export const ADDRESS_FIELDS = ['active', 'street', 'postal_code', 'city'];

export const addressRow = z.object({
  id: z.int(),
  active: flag,
  street: z.string().nullable(),
  postal_code: z.string().nullable(),
  city: z.string().nullable(),
});

type AddressRow = z.infer<typeof addressRow>;

const countryRow = z.object({
  id: z.int(),
  'subdivisions.': z.array(z.object({ id: z.int(), code: z.string().nullable() })),
});

/** Null for an address that says nothing, as PIED gives for goods that are collected. */
export function stated(address: Address | null | undefined): Address | null {
  return address && (address.street || address.postalCode || address.city) ? address : null;
}

export function findAddress(rows: AddressRow[], address: Address): AddressRow | undefined {
  return rows.find(
    (row) =>
      row.active &&
      plain(row.street) === plain(streetOf(address)) &&
      plain(row.postal_code) === plain(address.postalCode) &&
      [address.city, cityAndState(address)].map(plain).includes(plain(row.city)),
  );
}

/** Drops an address that repeats an earlier one. */
export function distinct(addresses: Address[]): Address[] {
  const keys = addresses.map((address) =>
    [streetOf(address), address.postalCode, cityAndState(address)].map(plain).join('|'),
  );
  return addresses.filter((_, index) => keys.indexOf(keys[index] ?? '') === index);
}

/** The values to create them with. A new Tryton has no countries, and the state then follows the city. */
export async function addressValues(session: Session, addresses: Address[]): Promise<object[]> {
  if (addresses.length === 0) return [];
  const [brazil] = await session.search(
    'country.country',
    [['code', '=', 'BR']],
    ['subdivisions.code'],
    countryRow,
  );
  return addresses.map((address) => {
    const state = brazil?.['subdivisions.'].find(({ code }) => code === `BR-${address.state?.toUpperCase()}`);
    return {
      street: streetOf(address),
      postal_code: address.postalCode,
      city: state ? address.city : cityAndState(address),
      country: brazil?.id ?? null,
      subdivision: state?.id ?? null,
    };
  });
}

export function describeAddress(address: Address): string {
  return joined([streetOf(address).replace('\n', ', '), cityAndState(address), address.postalCode], ', ');
}

// Tryton has no field for the number, the complement or the district.
function streetOf({ street, number, complement, district }: Address): string {
  return joined([joined([street, number, complement], ', '), district], '\n');
}

function cityAndState({ city, state }: Address): string {
  return joined([city, state], ' - ');
}

function joined(parts: (string | null)[], separator: string): string {
  return parts.filter(Boolean).join(separator);
}

/** Without case, accents, spaces or punctuation, in which two typists differ. */
function plain(text: string | null): string {
  return (text ?? '')
    .normalize('NFD')
    .toLowerCase()
    .replace(/[^0-9a-z]/g, '');
}
