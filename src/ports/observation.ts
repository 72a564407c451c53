/** How an order came to be seen. A backfill is a poll of old orders. */
export type Source = 'webhook' | 'fetch' | 'poll' | 'backfill';

/** One sighting of an order, by webhook or by REST. Times are epoch milliseconds, so that it is plain JSON. */
export interface Observation {
  code: string;
  eventId: string;
  source: Source;
  /** When the webhook arrived, or when the request to PIED began. */
  seenAt: number;
  /** PIED's own time of the last change, if it gave one. */
  lastUpdate: number | null;
  orderCreated: number | null;
  /** Null when the payment's status was not stated. */
  paid: boolean | null;
  content: Content;
  /** Its event's. An adapter leaves it out. */
  traceparent?: string | undefined;
}

/** What the ERP is told about an order, and whether PIED removed it. */
export interface Content {
  name: string | null;
  removed: boolean;
  totalCents: number | null;
  /** PIED's own surcharge less its discount. Left out where that is zero. */
  adjustmentCents?: number;
  customer: Party | null;
  installer: Party | null;
  items: Item[];
  freight: { type: string | null; priceCents: number | null; address: Address | null } | null;
  payment: { type: string | null; condition: string | null; installments: number | null } | null;
}

export interface Item {
  sku: string | null;
  name: string | null;
  quantity: number | null;
  unitCents: number | null;
  totalCents: number | null;
}

/** The parties of an order: who is billed, and who installs the goods. */
export const ROLES = ['customer', 'installer'] as const;

export type Role = (typeof ROLES)[number];

export interface Party {
  name: string | null;
  tradeName: string | null;
  /** A CPF or CNPJ without punctuation. A CNPJ may hold letters. */
  taxId: string | null;
  stateRegistration: string | null;
  phone: string | null;
  email: string | null;
  address: Address | null;
}

export interface Address {
  postalCode: string | null;
  street: string | null;
  number: string | null;
  complement: string | null;
  district: string | null;
  city: string | null;
  state: string | null;
}

export function isNamed(party: Partial<Party> | null): boolean {
  return Boolean(party?.name ?? party?.taxId);
}

/** Full content has the billed party and product codes. Anything less is thin. */
export function isFull({ customer, items }: Content): boolean {
  return isNamed(customer) && items.some((item) => item.sku !== null);
}
