import { sql } from 'kysely';
import type { Nudge } from '../../../queues/producer.ts';
import type { Context } from '../context.ts';
import type { Database } from '../db/database.ts';
import {
  ALWAYS,
  asRecords,
  type Condition,
  differs,
  isOneOf,
  PREPARED,
  updateOf,
  type Write,
  withWrites,
} from '../db/rows.ts';
import { type Effects, type Moment, publish, type Tx, transact } from '../db/transaction.ts';
import { historyOf, logsOf, type Step } from '../history/history.ts';

// The one way in which orders and payments change. A row is read with no lock, a pure rule is applied,
// and one statement writes the row and all that goes with it, if the row's revision still matches.
// Where it does not, or where a case opens or closes, the same is done under a lock, in a transaction.

export type Rule<Row> = (row: Row, moment: Moment) => Row;

export interface Tracked {
  /** 0 for a row that is not stored yet. */
  revision: number;
  /** The history to be written with it. */
  steps: readonly Step[];
}

export interface Change<Row> {
  before: Row;
  after: Row;
}

/** What the writer must know of one wing's table. */
export interface Table<Row> {
  name: 'orders' | 'payments';
  entity: 'order' | 'payment';
  key: keyof Row & string;
  /**
   * A statement sent alone commits even if its worker died while it waited for a lock. Set this where
   * that costs more than the two round trips of a transaction around it.
   */
  commitsApart: boolean;
  lock: (tx: Tx, keys: readonly string[], skipLocked: boolean) => Promise<Row[]>;
  /** The rule, with whatever comes before and after every rule. */
  applyRule: (row: Row, rule: Rule<Row>, moment: Moment) => Row;
  columnsOf: (row: Row) => object;
  /** Each must apply only to the rows that are `written`. */
  writesBeside: (changes: readonly Change<Row>[], moment: Moment) => Write[];
  nudgesOf: (change: Change<Row>, moment: Moment) => Nudge[];
  changesCases: (change: Change<Row>) => boolean;
  writeCases: (tx: Tx, changes: readonly Change<Row>[]) => Promise<void>;
}

export interface ChangeOptions {
  /** If it does not hold, nothing is written. */
  onlyIf?: Condition;
  /** Further writes for the same statement. Each must apply only to the rows that are `written`. */
  alongside?: Write[];
  /** The longest wait for any lock, in milliseconds. Past it the change fails. */
  lockWait?: number;
  /** Leaves out the rows that another transaction has locked. */
  skipLocked?: boolean;
}

/** For a write beside a row: whether the row with this key is among those that the statement writes. */
export function written(key: Condition | string): Condition {
  return sql`${key}::text = any(array(select key from written))`;
}

/** Gives the rows as they now stand, or none if `onlyIf` did not hold. */
export async function changeRows<Row extends Tracked>(
  ctx: Context,
  table: Table<Row>,
  seen: readonly Row[],
  rule: Rule<Row>,
  options: ChangeOptions = {},
): Promise<Row[]> {
  const moment = { settings: ctx.settings, now: ctx.now() };
  const plain = applyToEach(table, seen, rule, moment).filter((change) => !table.changesCases(change));
  const effects: Effects = { nudges: [], logs: [] };
  const writeIn = (db: Database): Promise<Change<Row>[] | undefined> =>
    write(db, table, plain, { ...moment, ...effects }, options);
  const done = await (table.commitsApart && plain.length > 0
    ? ctx.db.transaction().execute(writeIn)
    : writeIn(ctx.db));
  if (!done) return [];
  publish(ctx, effects);

  const rows = done.map(({ after }) => after);
  const doneKeys = new Set(rows.map((row) => keyOf(table, row)));
  const left = seen.map((row) => keyOf(table, row)).filter((key) => !doneKeys.has(key));
  if (left.length === 0) return rows;
  return [...rows, ...(await transact(ctx, (tx) => changeLocked(tx, table, left, rule, options)))];
}

/** The locked path, which is also how rows change inside a larger transaction. */
export async function changeLocked<Row extends Tracked>(
  tx: Tx,
  table: Table<Row>,
  keys: readonly string[],
  rule: Rule<Row>,
  options: ChangeOptions = {},
): Promise<Row[]> {
  if (keys.length === 0) return [];
  const { lockWait, skipLocked = false } = options;
  if (lockWait) await sql`select set_config('lock_timeout', ${String(lockWait)}, true)`.execute(tx.db);
  const changes = applyToEach(table, await table.lock(tx, keys, skipLocked), rule, tx);
  const done = (await write(tx.db, table, changes, tx, options)) ?? [];
  await table.writeCases(tx, done);
  return done.map(({ after }) => after);
}

function keyOf<Row>(table: Table<Row>, row: Row): string {
  return row[table.key] as string;
}

function applyToEach<Row extends Tracked>(
  table: Table<Row>,
  rows: readonly Row[],
  rule: Rule<Row>,
  moment: Moment,
): Change<Row>[] {
  return rows.map((before) => {
    const after = table.applyRule(before, rule, moment);
    const isChanged = before.revision === 0 || differs(before, after);
    return { before, after: isChanged ? { ...after, revision: before.revision + 1 } : after };
  });
}

/** The one statement. It waits for no order or payment. Gives what it wrote, or nothing if `onlyIf` did not hold. */
async function write<Row extends Tracked>(
  db: Database,
  table: Table<Row>,
  changes: readonly Change<Row>[],
  scope: Moment & Effects,
  { onlyIf = ALWAYS, alongside = [] }: ChangeOptions,
): Promise<Change<Row>[] | undefined> {
  if (changes.length === 0) return [];
  const stored = changes.filter(({ before }) => before.revision > 0);
  const added = changes.filter(({ before }) => before.revision === 0);
  const columns = stored.map(
    ({ before, after }) => [table.columnsOf(before), table.columnsOf(after)] as const,
  );
  const steps = changes.flatMap(({ after }) => after.steps);

  const { rows } = await sql<{ allowed: boolean; keys: string[] }>`
    with allowed as materialized (select ${onlyIf} as holds),
      ${rowsToWrite(table, added, stored)}
      ${withWrites([
        updateOf(table.name, table.key, columns, written(sql.ref(`stored.${table.key}`))),
        historyOf(table.entity, steps, scope.now, written(sql`subject`)),
        ...table.writesBeside(changes, scope),
        ...alongside,
      ])}
    select (select holds from allowed) as allowed, array(select key from written) as keys
  `.execute(db);
  if (!rows[0]?.allowed) return undefined;

  const keys = new Set(rows[0].keys);
  const done = changes.filter(({ after }) => keys.has(keyOf(table, after)));
  for (const change of done) {
    scope.nudges.push(...table.nudgesOf(change, scope));
    scope.logs.push(...logsOf(table.entity, change.after.steps));
  }
  return done;
}

/** Defines `written`: the new rows that were not there yet, and the stored ones whose revision still matches. */
function rowsToWrite<Row extends Tracked>(
  table: Table<Row>,
  added: readonly Change<Row>[],
  stored: readonly Change<Row>[],
): Condition {
  const [name, key] = [sql.table(table.name), sql.ref(table.key)];
  const keys = stored.map(({ before }) => keyOf(table, before));
  const revisions = Object.fromEntries(stored.map(({ before }) => [keyOf(table, before), before.revision]));
  const matched = sql`
    select ${key}::text as key, seq from ${name}
    where ${isOneOf(key, keys)} and revision = (${JSON.stringify(revisions)}::jsonb ->> ${key}::text)::integer
      and (select holds from allowed)
    for no key update skip locked`;
  if (added.length === 0) return sql`written as materialized (${matched})`;

  const { columns, records } = asRecords(
    table.name,
    added.map(({ after }) => table.columnsOf(after)),
  );
  const insert = sql`
    insert into ${name} (${columns}) select ${columns} from ${records} where (select holds from allowed)
    order by ${key} on conflict do nothing returning ${key}::text as key, seq`;
  if (stored.length === 0) return sql`${PREPARED} written as (${insert})`;
  // An insert may wait for another of the same key, so it comes before any lock is taken.
  return sql`
    added as (${insert}),
    matched as materialized (${matched}),
    written as materialized (select * from added union all select * from matched)`;
}
