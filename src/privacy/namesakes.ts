import { type RawBuilder, sql } from 'kysely';
import { contentsOf, partyIn } from '../orders/erased.ts';
import type { StoredOrder } from '../orders/order.ts';
import { findOrders } from '../orders/queries.ts';
import type { Database } from '../platform/db/database.ts';
import { matchesOf } from '../platform/search/listing.ts';
import { mentions } from './mentions.ts';
import { type Details, plainName, realTaxId } from './person.ts';

// The records that have a person's name, and no tax number to say whose they are. Each may be a namesake's, so only
// an admin can tell. The indexes of the console's search find them.

/** Of each kind, the newest. An admin can weigh no more, and a form can send no more. */
export const MAX_LISTED = 200;

/** Bounds the rows read for one name, such as a "Cliente" that a shop gives to every payer. */
const MAX_READ = 5000;

interface Namesakes {
  codes: string[];
  paymentIds: string[];
  /** Whether older ones may have been left out. */
  hasMore: boolean;
}

export async function findNamesakes(db: Database, details: readonly Details[]): Promise<Namesakes> {
  const names = details.flatMap(({ name, tradeName }) => [name ?? '', tradeName ?? '']).filter(plainName);
  const found: Namesakes = { codes: [], paymentIds: [], hasMore: false };
  // "Sant'Anna" and "Sant Anna" are one name, and the search keeps them under different words.
  for (const name of new Map(names.map((each) => [each.toLowerCase(), each])).values()) {
    const [orders, payments] = [await ordersWith(db, name), await paymentsBy(db, name)];
    const unnumbered = await findOrders(db, withNoTaxId(orders));
    found.codes.push(...unnumbered.filter((order) => bearsName(order, name)).map(({ code }) => code));
    found.paymentIds.push(...withNoTaxId(payments));
    found.hasMore ||= Math.max(orders.length, payments.length) === MAX_READ;
  }
  return found;
}

interface Candidate {
  key: string;
  taxId: string | null;
}

function withNoTaxId(candidates: readonly Candidate[]): string[] {
  return candidates.filter(({ taxId }) => !realTaxId(taxId)).map(({ key }) => key);
}

async function ordersWith(db: Database, name: string): Promise<Candidate[]> {
  const { rows } = await sql<Candidate>`
    select key, tax_id from (${await matchesOf(db, 'orders', name)}) as matched, lateral (
      select code as key, facts #>> '{content,claims,0,value,customer,taxId}' as tax_id
      from orders where seq = matched.seq offset 0) as found
    limit ${MAX_READ}`.execute(db);
  return rows;
}

const lettersOf = (name: RawBuilder<unknown>): RawBuilder<unknown> =>
  sql`translate(search_form(${name}), '- ', '')`;

async function paymentsBy(db: Database, name: string): Promise<Candidate[]> {
  const { rows } = await sql<Candidate>`
    select key, tax_id from (${await matchesOf(db, 'payments', name)}) as matched, lateral (
      select id as key, customer_tax_id as tax_id from payments
      where seq = matched.seq and ${lettersOf(sql`customer_name`)} = (select ${lettersOf(sql`${name}`)}) offset 0) as found
    limit ${MAX_READ}`.execute(db);
  return rows;
}

/** A search takes the words in any order, from any party, and from any earlier version of the order. */
function bearsName(order: StoredOrder, name: string): boolean {
  if (realTaxId(partyIn(order, 'customer')?.taxId)) return false;
  const contents = contentsOf(order);
  const ofCustomer = contents.flatMap(({ name, customer }) => [name, customer?.name, customer?.tradeName]);
  if (ofCustomer.some((text) => mentions(text ?? '', { name }))) return true;
  const ofInstaller = contents.flatMap(({ installer }) => [installer?.name, installer?.tradeName]);
  const present = plainName([...ofCustomer, ...ofInstaller].join(' '));
  const wasRenamed = plainName(name)
    .split(' ')
    .some((word) => !present.includes(word));
  return wasRenamed;
}
