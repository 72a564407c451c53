import { isDeepStrictEqual as same } from 'node:util';
import { type Selectable, sql } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import { asRecords, type Write } from '../platform/db/rows.ts';
import type { OrderPartiesTable } from '../platform/db/tables.ts';
import { written } from '../platform/rows/writer.ts';
import { storable } from '../platform/text.ts';
import { type Content, ROLES } from '../ports/observation.ts';

// The index by which a person's orders are found. An order keeps only its latest versions, while its events and
// its history may still hold an earlier party. So a party stays here until it is erased.

export type OrderParty = Selectable<OrderPartiesTable>;

// An index takes no long value. No real tax number or e-mail address is longer than this.
const indexable = (text: string | null | undefined): string | null =>
  text ? storable(text.slice(0, 255)) : null;

function partiesOf(code: string, contents: readonly Content[]): OrderParty[] {
  return contents.flatMap((content) =>
    ROLES.flatMap((role) => {
      const { name = null, taxId, email } = content[role] ?? {};
      if (!taxId && !email) return [];
      return { code, role, name, taxId: indexable(taxId), email: indexable(email?.toLowerCase()) };
    }),
  );
}

/** The parties of what PIED has `shown` that are not among those of what is `known`. */
export function newParties(code: string, shown: readonly Content[], known: readonly Content[]): OrderParty[] {
  const old = partiesOf(code, known);
  return partiesOf(code, shown).filter((party) => !old.some((other) => same(other, party)));
}

/** For the statement that writes their orders. */
export function indexingOf(parties: readonly OrderParty[]): Write {
  if (parties.length === 0) return undefined;
  const { columns, records } = asRecords('orderParties', parties);
  return sql`
    insert into order_parties (${columns}) select distinct ${columns} from ${records} as seen
    where ${written(sql`code`)} and not exists (
      select from order_parties as old
      where old.code = seen.code and (old.role, old.name, old.tax_id, old.email) is not distinct from (seen.role, seen.name, seen.tax_id, seen.email)
      offset 0)`;
}

export async function findParties(db: Database, codes: readonly string[]): Promise<OrderParty[]> {
  return (await sql<OrderParty>`select * from order_parties where code = any(${codes})`.execute(db)).rows;
}

/** The orders must be locked. */
export async function eraseParties(
  db: Database,
  codes: readonly string[],
  isToGo: (party: OrderParty) => boolean,
): Promise<void> {
  const { rows } =
    await sql<OrderParty>`delete from order_parties where code = any(${codes}) returning *`.execute(db);
  const kept = rows.filter((party) => !isToGo(party));
  if (kept.length > 0) await db.insertInto('orderParties').values(kept).execute();
}
