import { sql } from 'kysely';
import { z } from 'zod';
import type { Context } from '../platform/context.ts';
import type { Condition } from '../platform/db/rows.ts';
import { Problem } from '../platform/http/problem.ts';
import { type Details, realTaxId } from './details.ts';
import { mayHold, wordsOf } from './mentions.ts';
import { scan } from './scan.ts';

// Who a request is about. A tax number names one person, and an e-mail address or a purchase leads to one.

/** Exactly one is given. A tax number has no punctuation, and an e-mail address is in lower case. */
export interface Lookup {
  taxId?: string | undefined;
  email?: string | undefined;
  purchaseId?: string | undefined;
}

export interface Person {
  /** The tax number, and the e-mail address if that was given. A party that has one of them is the person. */
  identifiers: string[];
  /** Those seen beside their tax number and no other. They count only with no tax number, and with one of `names`. */
  otherEmails: string[];
  /** Those seen beside their tax number, as `plainName` gives them. */
  names: string[];
  purchaseId: string | undefined;
}

export interface Keys {
  codes: Set<string>;
  paymentIds: Set<string>;
}

/** A party of an order or a payment that holds what was looked for. */
interface Sighting {
  wing: keyof Keys;
  key: string;
  name: string | null;
  taxId: string | null;
  email: string | null;
}

// More than any person has. It bounds what web holds in memory, and what one transaction locks.
const MAX_RECORDS = 5000;

export function addKey(keys: Keys, wing: keyof Keys, key: string): void {
  keys[wing].add(key);
  if (keys.codes.size + keys.paymentIds.size <= MAX_RECORDS) return;
  throw new Problem(409, 'too-many', {
    en: `More than ${MAX_RECORDS} orders and payments hold this, so it does not stand for one person. Nothing was done.`,
    ptBR: `Mais de ${MAX_RECORDS} pedidos e pagamentos contêm este dado, então ele não indica uma só pessoa. Nada foi feito.`,
  });
}

const plainName = (name: string | null | undefined): string => wordsOf(name).join(' ');

export function isPerson(
  { identifiers, otherEmails, names }: Person,
  details: Details | null | undefined,
): boolean {
  const taxId = realTaxId(details?.taxId);
  if (taxId) return identifiers.includes(taxId);
  const email = details?.email?.toLowerCase() ?? '';
  // Strangers share an address such as naotem@email.com.
  return (
    identifiers.includes(email) || (otherEmails.includes(email) && names.includes(plainName(details?.name)))
  );
}

/** The person, and the orders and payments whose own rows mention them, as a party or not. */
export async function identify(ctx: Context, lookup: Lookup): Promise<{ person: Person; keys: Keys }> {
  const { email, purchaseId } = lookup;
  const taxId = lookup.taxId ?? (await taxIdBehind(ctx, lookup));
  const identifiers = [taxId, email].filter((identifier) => identifier !== undefined);
  const keys: Keys = { codes: new Set(), paymentIds: new Set() };

  const [emails, names, namesByEmail] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for await (const seen of sightings(ctx, identifiers, purchaseId)) {
    addKey(keys, seen.wing, seen.key);
    const isBesideTaxId = taxId !== undefined && seen.taxId === taxId;
    const name = plainName(seen.name);
    if (name && isBesideTaxId) names.add(name);
    if (name && seen.email === email) namesByEmail.add(name);
    if (isBesideTaxId && seen.email !== email && z.email().safeParse(seen.email).success)
      emails.add(seen.email as string);
  }

  if (taxId && [...namesByEmail].some((name) => !names.has(name))) throw severalPeople();

  // An installer often types their own address on a customer's invoice.
  const withNoTaxId: Sighting[] = [];
  for await (const seen of sightings(ctx, [...emails])) {
    if (!emails.has(seen.email ?? '') || seen.taxId === taxId) continue;
    if (seen.taxId) emails.delete(seen.email as string);
    else withNoTaxId.push(seen);
  }
  for (const seen of withNoTaxId) if (emails.has(seen.email as string)) addKey(keys, seen.wing, seen.key);
  return { person: { identifiers, otherEmails: [...emails], names: [...names], purchaseId }, keys };
}

async function taxIdBehind(ctx: Context, { email, purchaseId }: Lookup): Promise<string | undefined> {
  let found: string | undefined;
  for await (const seen of sightings(ctx, email ? [email] : [], purchaseId)) {
    if (!seen.taxId || (email && seen.email !== email)) continue;
    found ??= seen.taxId;
    if (found !== seen.taxId) throw severalPeople();
  }
  return found;
}

const severalPeople = (): Problem =>
  new Problem(409, 'several-people', {
    en: 'This belongs to more than one person, so nothing was done. Ask by the CPF or CNPJ of the person.',
    ptBR: 'Este dado pertence a mais de uma pessoa, então nada foi feito. Peça pelo CPF ou CNPJ da pessoa.',
  });

/** A placeholder is given as no tax number, since many people share it. */
async function* sightings(
  ctx: Context,
  identifiers: readonly string[],
  purchaseId?: string,
): AsyncGenerator<Sighting> {
  for await (const seen of storedSightings(ctx, identifiers, purchaseId))
    yield { ...seen, taxId: realTaxId(seen.taxId) };
}

async function* storedSightings(
  ctx: Context,
  identifiers: readonly string[],
  purchaseId?: string,
): AsyncGenerator<Sighting> {
  const paymentsWhere = (condition: Condition): Condition => sql`
    select 'paymentIds' as wing, id as key, customer_name as name, customer_tax_id as tax_id, lower(customer_email) as email
    from payments where ${condition}`;
  if (purchaseId)
    yield* (await paymentsWhere(sql`purchase_id = ${purchaseId} and erased_at is null`).execute(ctx.db))
      .rows as Sighting[];
  if (identifiers.length === 0) return;

  const inPayment = sql`concat_ws(' ', customer_name, customer_tax_id, customer_email, metadata)`;
  yield* scan<Sighting>(ctx, 'payments', (inRange) =>
    paymentsWhere(sql`${inRange} and ${mayHold(inPayment, identifiers)}`),
  );
  const inOrder = sql`concat_ws(' ', facts, baseline, sent_body, problem,
    (select string_agg(answer::text, ' ') from calls where subject = code))`;
  yield* scan<Sighting>(
    ctx,
    'orders',
    (inRange) => sql`
      select distinct 'codes' as wing, code as key,
        party ->> 'name' as name, party ->> 'taxId' as tax_id, lower(party ->> 'email') as email
      from orders left join jsonb_path_query(jsonb_build_array(facts, baseline), 'strict $.** ? (exists(@.taxId))') as party on true
      where ${inRange} and ${mayHold(inOrder, identifiers)}`,
  );
}
