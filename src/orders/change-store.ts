import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import { updateOf, writeTogether } from '../platform/db/rows.ts';
import { ERASED } from '../platform/erased.ts';
import type { Side } from './changes.ts';

// The old and new values of a delivered order name its customer, so they are kept with the order and not in its case.

interface Sides {
  before: Side;
  after: Side;
}

export async function storeChange(db: Database, code: string, { before, after }: Sides): Promise<string> {
  const row = { id: randomUUID(), code, before: JSON.stringify(before), after: JSON.stringify(after) };
  await db.insertInto('orderChanges').values(row).execute();
  return row.id;
}

/** Several changes as one, given oldest first. The ERP still holds what stood before the first. */
export async function readChanges(db: Database, ids: readonly string[]): Promise<Sides> {
  const { rows } = await sql<Sides>`
    select before - 'billed' as before, after - 'billed' as after from order_changes
    where id = any(${ids}::uuid[]) order by array_position(${ids}::uuid[], id)`.execute(db);
  return {
    before: Object.assign({}, ...rows.map(({ before }) => before).toReversed()) as Side,
    after: Object.assign({}, ...rows.map(({ after }) => after)) as Side,
  };
}

export async function eraseChanges(
  db: Database,
  codes: readonly string[],
  isTheirs: (code: string, billed: Side['billed']) => boolean,
): Promise<void> {
  const { rows } = await sql<Sides & { id: string; code: string }>`
    select * from order_changes where code = any(${codes})`.execute(db);
  const pairs = rows.map((row) => {
    const erased = (side: Side): Side => (isTheirs(row.code, side.billed) ? withoutCustomer(side) : side);
    return [row, { ...row, before: erased(row.before), after: erased(row.after) }] as const;
  });
  await writeTogether(db, [updateOf('orderChanges', 'id', pairs)]);
}

export function withoutCustomer({ customer, address, items, billed: _billed, ...others }: Side): Side {
  return {
    ...others,
    ...(customer !== undefined && { customer: ERASED }),
    ...(address !== undefined && { address: ERASED }),
    ...(items && { items: items.map((item) => ({ ...item, name: ERASED })) }),
  };
}
