import { sql } from 'kysely';
import type { StoredPayment } from '../payments/payment.ts';
import type { Database } from '../platform/db/database.ts';
import type { Condition } from '../platform/db/rows.ts';
import { emailField, spellingsOf } from '../platform/email-address.ts';
import { Problem } from '../platform/http/problem.ts';
import { isPlaceholder } from '../platform/tax-id.ts';
import type { Party } from '../ports/observation.ts';

// Who a request is about. A tax number names one person, and an e-mail address or a purchase leads to one.

/** Exactly one is given. A tax number has no punctuation, and an e-mail address is in lower case. */
export interface Lookup {
  taxId?: string | undefined;
  email?: string | undefined;
  purchaseId?: string | undefined;
}

/** The lookup, with the tax number that it leads to. */
export interface Person extends Lookup {
  /** Those seen beside their tax number and no other. They count only with no tax number, and with one of `names`. */
  otherEmails: string[];
  /** Those seen beside their tax number, as `plainName` gives them. */
  names: string[];
}

/** As much of a party as a record holds. */
export type Details = Partial<Party>;

export function customerOf({ customerName, customerTaxId, customerEmail }: StoredPayment): Details {
  return { name: customerName, taxId: customerTaxId, email: customerEmail };
}

/** Nothing for a placeholder, or for whatever else PIED was given in place of a tax number. */
export function realTaxId(taxId: string | null | undefined): string | null {
  return taxId && taxId.length >= 11 && !isPlaceholder(taxId) ? taxId : null;
}

/** In lower case, with no accents, and with one space between its words. */
export function plainName(name: string | null | undefined): string {
  const plain = name?.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
  return plain?.match(/[\p{L}\p{N}]+/gu)?.join(' ') ?? '';
}

export function isPerson(person: Person, party: Details | null | undefined): boolean {
  const taxId = realTaxId(party?.taxId);
  if (taxId) return taxId === person.taxId;
  const email = party?.email?.toLowerCase() ?? '';
  // Strangers share an address such as naotem@email.com.
  return (
    (person.email !== undefined && spellingsOf(person.email).includes(email)) ||
    (person.otherEmails.includes(email) && person.names.includes(plainName(party?.name)))
  );
}

/** For the parties of a record that is known to be theirs. There, one with their name and no tax number is them too. */
export type IsTheirs = (party: Details | null | undefined) => boolean;

export function emailsOf({ email, otherEmails }: Person): string[] {
  return email ? [...spellingsOf(email), ...otherEmails] : otherEmails;
}

/** Every party of every order and payment. An index serves a condition on `tax_id`, `email` or `purchase_id`. */
export const PARTIES = sql`(
  select code, null::uuid as payment_id, null::text collate "C" as purchase_id, name, tax_id, email from order_parties
  union all
  select null, id, purchase_id, customer_name, customer_tax_id collate "C", lower(customer_email) collate "C" from payments
) as parties`;

export async function identify(db: Database, lookup: Lookup): Promise<Person> {
  const { email, purchaseId } = lookup;
  const asked = lookup.taxId
    ? []
    : await seenWhere(db, email ? sql`email = any(${spellingsOf(email)})` : sql`purchase_id = ${purchaseId}`);
  const [taxId = lookup.taxId, another] = new Set(asked.flatMap((party) => party.taxId ?? []));
  if (another) throw severalPeople();
  if (!taxId) return { ...lookup, otherEmails: [], names: [] };

  const own = await seenWhere(db, sql`tax_id = ${taxId}`);
  const names = own.map(({ name }) => plainName(name)).filter(Boolean);
  if (email && asked.some(({ name }) => plainName(name) && !names.includes(plainName(name))))
    throw severalPeople();

  // An installer often types their own address on a customer's invoice.
  const given = own.flatMap((party) => emailField.safeParse(party.email).data ?? []);
  const emails = [...new Set(given.flatMap(spellingsOf))];
  const others = await seenWhere(db, sql`email = any(${emails}) and tax_id <> ${taxId}`);
  const isShared = (address: string): boolean =>
    others.some((party) => party.taxId && spellingsOf(address).includes(party.email ?? ''));
  return { ...lookup, taxId, otherEmails: emails.filter((address) => !isShared(address)), names };
}

/** A placeholder is given as no tax number, since many people share it. */
async function seenWhere(db: Database, condition: Condition): Promise<Details[]> {
  const { rows } =
    await sql<Details>`select distinct name, tax_id, email from ${PARTIES} where ${condition}`.execute(db);
  return rows.map((party) => ({ ...party, taxId: realTaxId(party.taxId) }));
}

const severalPeople = (): Problem =>
  new Problem(409, 'several-people', {
    en: 'This belongs to more than one person, so nothing was done. Ask by the CPF or CNPJ of the person.',
    ptBR: 'Este dado pertence a mais de uma pessoa, então nada foi feito. Peça pelo CPF ou CNPJ da pessoa.',
  });
