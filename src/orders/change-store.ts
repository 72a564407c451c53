import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import type { Database } from '../platform/db/database.ts';
import { updateOf, writeTogether } from '../platform/db/rows.ts';
import { ERASED } from '../platform/erased.ts';
import { isIn } from '../platform/rows/states.ts';
import { isFull, type Party } from '../ports/observation.ts';
import { briefOf, changesThatShow, type Sides } from './change-brief.ts';
import type { Side } from './changes.ts';
import { NO_DETAILS } from './erased.ts';
import type { StoredOrder } from './order.ts';

// The old and new values of a delivered order name its customer, so they are kept with the order and not in its case.

/** Stores a change that follows those with `earlierIds`, and gives the ids that their case now needs. */
export async function storeChange(
  db: Database,
  code: string,
  earlierIds: readonly string[],
  { before, after }: Sides,
): Promise<string[]> {
  const id = randomUUID();
  const changes = changesThatShow([...(await readChanges(db, earlierIds)), { id, before, after }]);
  const values = {
    before: JSON.stringify(before),
    after: JSON.stringify(after),
    brief: JSON.stringify(briefOf(changes)),
  };
  await db
    .insertInto('orderChanges')
    .values({ id, code, ...values })
    .execute();
  return changes.map((change) => change.id);
}

/** What a case shows of its changes, which are given oldest first. */
export async function readBrief(db: Database, ids: readonly string[]): Promise<Sides> {
  const { rows } = await sql<{ brief: Sides | null }>`
    select brief from order_changes where id = ${ids.at(-1) ?? null}`.execute(db);
  return rows[0]?.brief ?? briefOf(await readChanges(db, ids));
}

async function readChanges(db: Database, ids: readonly string[]): Promise<(Sides & { id: string })[]> {
  if (ids.length === 0) return [];
  const { rows } = await sql<Sides & { id: string }>`
    select id, before, after from order_changes
    where id = any(${ids}::uuid[]) order by array_position(${ids}::uuid[], id)`.execute(db);
  return rows;
}

/** Who each order was billed to when it last went to the ERP. Null if the ERP took no insert of it, or that is not known. */
export async function customersSent(
  db: Database,
  orders: readonly StoredOrder[],
): Promise<Map<string, Party | null>> {
  const sent = orders.filter(hasBaselineOfInsert);
  const changes = await firstChangesOf(db, sent);
  const customers = new Map<string, Party | null>(orders.map(({ code }) => [code, null]));
  for (const { code, baseline } of sent) {
    // After a delivery the baseline follows PIED, and the first change keeps what stood before.
    const billed = changes.has(code) ? changes.get(code) : baseline?.content.customer;
    if (billed) customers.set(code, { ...NO_DETAILS, ...billed });
  }
  return customers;
}

/** Whether its baseline began as an insert that the ERP may have taken. Any other was copied from PIED later. */
function hasBaselineOfInsert(order: StoredOrder): boolean {
  const { call, markedFrom, baseline, sendIncomplete } = order;
  return (
    isIn(order, 'sending', 'ambiguous', 'escalated', 'delivered') &&
    call.sentAt !== null &&
    order.missingSince === null &&
    !call.isUnrecorded &&
    !['never-left', 'turned-away', 'rejected'].includes(call.outcome ?? '') &&
    [null, 'ambiguous', 'escalated'].includes(markedFrom) &&
    !(sendIncomplete && baseline && isFull(baseline.content))
  );
}

/**
 * The party before each order's first change since its insert. A change is as old as the first case that lists it.
 * The party is null if it was erased or lost in a restore, or if the case is the first release's, which kept no values.
 */
async function firstChangesOf(
  db: Database,
  orders: readonly StoredOrder[],
): Promise<Map<string, Side['billed']>> {
  const { rows } = await sql<{ code: string; billed: Side['billed'] }>`
    select sent.code, (select before -> 'billed' from order_changes where id = change_id::uuid) as billed
    from unnest(${orders.map(({ code }) => code)}::text[], ${orders.map(({ call }) => call.sentAt)}::timestamptz[]) as sent (code, at),
      lateral (
        select change_id from cases
        left join jsonb_array_elements_text(details -> 'changeIds') as listed (change_id) on true
        where subject = sent.code and kind = 'order-changed'
          and (change_id is not null or opened_at >= sent.at and details -> 'changes' @> '"customer"')
        group by change_id having min(opened_at) >= sent.at order by min(cases.id) limit 1) as first`.execute(
    db,
  );
  return new Map(rows.map(({ code, billed }) => [code, billed]));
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
    return [row, { ...row, before: erased(row.before), after: erased(row.after), brief: null }] as const;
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
