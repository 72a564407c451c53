import { z } from 'zod';
import { Failure } from '../../platform/failure.ts';
import type { Message } from '../../platform/message.ts';
import { withoutPunctuation } from '../../platform/tax-id.ts';
import type { Address, Order, Party, Tools } from '../../ports/connector.ts';
import {
  ADDRESS_FIELDS,
  addressRow,
  addressValues,
  describeAddress,
  distinct,
  findAddress,
  stated,
} from './addresses.ts';
import { TRYTON } from './messages.ts';
import { createdId, flag, type Reply, resultOf } from './rpc.ts';
import type { Session } from './session.ts';
import { identifierType, taxIdPattern } from './tax-id.ts';

/** A record's id. In a preview, words stand for a record that does not exist yet. */
type Id = number | string;

interface SaleCustomer {
  party: Id;
  invoice_address: Id | null;
  shipment_address: Id | null;
}

/** How a preview names the records that do not exist yet. */
export interface Preview {
  newParty: string;
  newAddress: string;
}

export function previewIn(locale = ''): Preview {
  return locale.trim().toLowerCase() === 'pt-br'
    ? { newParty: 'novo cadastro', newAddress: 'novo endereço' }
    : { newParty: 'new party', newAddress: 'new address' };
}

type Refusal = { rejected: Message };
type Customer = Party & { taxId: string };

const FIELDS = [
  'code',
  'active',
  'replaced_by',
  'identifiers.code',
  ...ADDRESS_FIELDS.map((field) => `addresses.${field}`),
];

const partyRow = z.object({
  id: z.int(),
  code: z.string(),
  active: flag,
  replaced_by: z.int().nullable(),
  'identifiers.': z.array(z.object({ code: z.string() })),
  'addresses.': z.array(addressRow),
});

type PartyRow = z.infer<typeof partyRow>;

/** Finds the order's customer and its two addresses, and creates whichever is missing. */
export async function saleCustomer(
  session: Session,
  lock: Tools['lock'],
  order: Order,
  preview: Preview | undefined,
): Promise<SaleCustomer | Refusal> {
  const taxId = withoutPunctuation(order.customer?.taxId ?? '');
  if (!order.customer || !taxId) return { rejected: TRYTON.noTaxId() };
  const customer = { ...order.customer, taxId };
  const [billing, shipping] = [stated(customer.address), stated(order.freight?.address)];
  const addresses = distinct([billing, shipping].filter((address) => address !== null));

  const found = await findParty(session, taxId);
  const isComplete = found && lackedBy(found, addresses).length === 0;
  const party =
    isComplete || preview
      ? found
      : await lock(`party ${taxId}`, () => completeParty(session, customer, addresses));
  if (party && 'rejected' in party) return party;
  if (party && !party.active) return { rejected: TRYTON.customerInactive({ code: party.code }) };

  const known = party?.['addresses.'] ?? [];
  const { newParty, newAddress } = preview ?? previewIn();
  const idOf = (address: Address | null): Id | undefined =>
    address ? (findAddress(known, address)?.id ?? `(${newAddress}: ${describeAddress(address)})`) : undefined;
  const invoiceAddress = idOf(billing) ?? known.find(({ active }) => active)?.id ?? idOf(shipping) ?? null;
  return {
    party: party?.id ?? `(${newParty}: ${nameOf(customer)}, ${taxId})`,
    invoice_address: invoiceAddress,
    shipment_address: idOf(shipping) ?? invoiceAddress,
  };
}

function lackedBy(party: PartyRow, addresses: Address[]): Address[] {
  return addresses.filter((address) => !findAddress(party['addresses.'], address));
}

/** For inside a lock, since Tryton keeps no address unique. It looks again, as another order may have come first. */
async function completeParty(
  session: Session,
  customer: Customer,
  addresses: Address[],
): Promise<PartyRow | Refusal> {
  const party =
    (await findParty(session, customer.taxId)) ?? (await createParty(session, customer, addresses));
  if ('rejected' in party || !party.active) return party;
  const missing = lackedBy(party, addresses);
  const added = missing.length > 0 ? await addAddresses(session, party.id, missing) : [];
  return 'rejected' in added ? added : { ...party, 'addresses.': [...party['addresses.'], ...added] };
}

/** Of several, the oldest active one, so that every process picks the same. */
async function findParty(session: Session, taxId: string): Promise<PartyRow | undefined> {
  const pattern = taxIdPattern(taxId);
  const domain = ['OR', ['code', 'ilike', pattern], ['identifiers.code', 'ilike', pattern]];
  const parties = (await session.search('party.party', domain, FIELDS, partyRow)).filter((party) =>
    [party, ...party['identifiers.']].some(({ code }) => withoutPunctuation(code) === taxId),
  );
  const party = parties.find(({ active }) => active) ?? parties[0];
  if (!party?.replaced_by) return party;
  // Staff merged it into another party, and the merge leaves the tax number behind.
  return (await session.search('party.party', [['id', '=', party.replaced_by]], FIELDS, partyRow))[0];
}

/** Safe to repeat: the tax number is the party's code, which Tryton keeps unique. */
async function createParty(
  session: Session,
  customer: Customer,
  addresses: Address[],
): Promise<PartyRow | Refusal> {
  const base = {
    name: nameOf(customer),
    code: customer.taxId,
    addresses: [['create', await addressValues(session, addresses)]],
  };
  async function attempt(typed: boolean): Promise<PartyRow | Reply> {
    const type = typed ? await identifierType(session, customer.taxId) : null;
    const reply = await session.ask('party.party.create', [[{ ...base, ...details(customer, type, typed) }]]);
    return (await findParty(session, customer.taxId)) ?? reply;
  }

  let outcome = await attempt(true);
  // Tryton may not like the phone number or the identifier. Neither should stop a paid order.
  if ('kind' in outcome && outcome.kind === 'refused') outcome = await attempt(false);
  if (!('kind' in outcome)) return outcome;
  if (outcome.kind === 'refused') return { rejected: TRYTON.customerRefused(outcome) };
  const id = resultOf('party.party.create', outcome, createdId);
  throw new Failure(TRYTON.customerHidden({ id }));
}

/** Tryton validates an identifier or a phone number only when it is given that type. */
function details(
  { taxId, stateRegistration, phone, email }: Customer,
  type: string | null,
  typed: boolean,
): object {
  const identifiers = [
    { type, code: taxId },
    stateRegistration && { type: null, code: `IE ${stateRegistration}` },
  ];
  const contacts = [
    phone && (typed ? { type: 'phone', value: international(phone) } : { type: 'other', value: phone }),
    email && { type: 'email', value: email },
  ];
  return {
    identifiers: [['create', identifiers.filter(Boolean)]],
    contact_mechanisms: [['create', contacts.filter(Boolean)]],
  };
}

async function addAddresses(
  session: Session,
  party: number,
  addresses: Address[],
): Promise<PartyRow['addresses.'] | Refusal> {
  const values = (await addressValues(session, addresses)).map((address) => ({ ...address, party }));
  const reply = await session.ask('party.address.create', [values]);
  if (reply.kind === 'refused') return { rejected: TRYTON.addressRefused(reply) };
  const ids = resultOf('party.address.create', reply, z.array(z.int()));
  return session.search('party.address', [['id', 'in', ids]], ADDRESS_FIELDS, addressRow);
}

function nameOf({ name, tradeName, taxId }: Customer): string {
  return name ?? tradeName ?? taxId;
}

// Without a country on the party's address, Tryton can read only a number that has its country code.
function international(phone: string): string {
  const digits = phone.replace(/\D/g, '');
  return !phone.startsWith('+') && /^\d{10,11}$/.test(digits) ? `+55${digits}` : phone;
}
