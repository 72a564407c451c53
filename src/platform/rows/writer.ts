import type { RawBuilder } from 'kysely';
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
import type { Moment, Tx } from '../db/transaction.ts';
import { inScope } from '../db/transaction.ts';
import { historyOf, logsOf, type Step } from '../history/history.ts';
import { encode } from '../journal/entry.ts';
import { caughtUp, storingOfEntries } from '../journal/journal.ts';
import type { Subject } from '../log.ts';
import { entryOf, isDecision } from './images.ts';

// The one way in which orders and payments change. A pure rule is applied to the row as it was read, and one statement
// writes the row and all that goes with it, provided that the row's revision has not moved. A row that has moved is
// read again, this time under a lock, so that the second try cannot lose.

export type Rule<Row> = (row: Row, moment: Moment) => Row;

export interface Tracked {
  /** 0 for a row that is not stored yet. */
  revision: number;
  /** The history to be written with it. */
  steps: readonly Step[];
  /** The cases that it opens. */
  incidents: readonly { kind: { name: string }; details: object }[];
  journalNumber: number;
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
  read: (db: Database, clauses: RawBuilder<unknown>) => Promise<Row[]>;
  /** The rule, with whatever comes before and after every rule. */
  applyRule: (row: Row, rule: Rule<Row>, moment: Moment) => Row;
  columnsOf: (row: Row) => object;
  subjectOf: (row: Row) => Subject;
  /** What the journal keeps of a row, and of the details of a case that it opens. */
  imageOf: (row: Row) => object;
  keptOfCase?: (details: object) => object;
  /** Each must apply only to the rows that are `written`. */
  writesBeside: (changes: readonly Change<Row>[], moment: Moment) => Write[];
  nudgesOf: (change: Change<Row>, moment: Moment) => Nudge[];
  /** Whether a request may be waiting for this change. */
  wakes?: (change: Change<Row>) => boolean;
  changesCases: (change: Change<Row>) => boolean;
  writeCases: (tx: Tx, changes: readonly Change<Row>[]) => Promise<void>;
}

export interface ChangeOptions {
  /** If it does not hold, nothing is written. */
  onlyIf?: Condition;
  /** Further writes for the same statement. Each must apply only to the rows that are `written`. */
  alongside?: Write[];
  /** Even if no case opens or closes. */
  inTransaction?: boolean;
  /** As for `lockRows`. */
  lockWait?: number;
  /** For a claim. It is told whether the journal has the claim, without which the call must not go. */
  onJournaled?: (isSafe: boolean) => void;
}

export interface Locking {
  /** The longest wait for any lock, in milliseconds. Past it the transaction fails. */
  lockWait?: number | undefined;
  /** Leaves out the rows that another transaction has locked. */
  skipLocked?: boolean;
}

/** For a write beside a row: whether the row with this key is among those that the statement writes. */
export function written(key: Condition | string): Condition {
  return sql`${key}::text = any(array(select key from written))`;
}

/** Gives the rows as they now stand, or none if `onlyIf` did not hold. Given a transaction, it is a part of that. */
export async function changeRows<Row extends Tracked>(
  scope: Context | Tx,
  table: Table<Row>,
  seen: readonly Row[],
  rule: Rule<Row>,
  options: ChangeOptions = {},
): Promise<Row[]> {
  const now = 'nudges' in scope ? scope.now : scope.now();
  const changes = applyToEach(table, seen, rule, { settings: scope.settings, now });
  const isAlone = !options.inTransaction && !changes.some(table.changesCases);
  const done = await inScope(scope, { now, isAlone }, (tx) => write(tx, table, changes, options));
  if (!done) return [];

  const doneKeys = new Set(done.map((row) => keyOf(table, row)));
  const moved = seen.map((row) => keyOf(table, row)).filter((key) => !doneKeys.has(key));
  if (moved.length === 0) return done;
  const again = await inScope(scope, {}, async (tx) =>
    changeRows(tx, table, await lockRows(tx, table, moved, options), rule, options),
  );
  return [...done, ...again];
}

/** Stores a row that the rule makes of a blank. Gives nothing if a unique index has its like, or if `onlyIf` did not hold. */
export async function addRow<Row extends Tracked>(
  tx: Tx,
  table: Table<Row>,
  blank: Row,
  rule: Rule<Row>,
  onlyIf: Condition,
): Promise<Row | undefined> {
  return (await write(tx, table, applyToEach(table, [blank], rule, tx), { onlyIf }))?.[0];
}

/** Reads rows, and keeps them as they are until the transaction ends. */
export async function lockRows<Row>(
  { db }: Tx,
  table: Table<Row>,
  keys: readonly string[],
  { lockWait, skipLocked }: Locking = {},
): Promise<Row[]> {
  if (keys.length === 0) return [];
  const key = sql.ref(table.key);
  if (lockWait) await sql`select set_config('lock_timeout', ${String(lockWait)}, true)`.execute(db);
  // Apart from the read, since a statement that has waited for a row sees the calls beside it as they were before.
  const { rows } = await sql<{ key: string }>`
    select ${key} as key from ${sql.table(table.name)} where ${key} = any(${keys})
    order by ${key} for no key update ${sql.raw(skipLocked ? 'skip locked' : '')}`.execute(db);
  return table.read(db, sql`where ${key} = any(${rows.map((row) => row.key)}) order by ${key}`);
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
    if (!isChanged) return { before, after };
    // A row that is put back brings its own number.
    const isNumbered = after.journalNumber > before.journalNumber;
    const journalNumber = after.journalNumber + Number(!isNumbered && isDecision(table, { before, after }));
    return { before, after: { ...after, revision: before.revision + 1, journalNumber } };
  });
}

/** The one statement. It waits for no order or payment. Gives what it wrote, or nothing if `onlyIf` did not hold. */
async function write<Row extends Tracked>(
  tx: Tx,
  table: Table<Row>,
  changes: readonly Change<Row>[],
  { onlyIf = ALWAYS, alongside = [], onJournaled }: ChangeOptions,
): Promise<Row[] | undefined> {
  if (changes.length === 0) return [];
  const stored = changes.filter(({ before }) => before.revision > 0);
  const added = changes.filter(({ before }) => before.revision === 0);
  const columns = stored.map(
    ({ before, after }) => [table.columnsOf(before), table.columnsOf(after)] as const,
  );
  const steps = changes.flatMap(({ after }) => after.steps);

  const { journal } = tx;
  const decided = changes.filter(
    ({ before, after }) => journal && after.journalNumber > before.journalNumber,
  );
  const entries = new Map(
    decided.map(({ after }) => [keyOf(table, after), encode(entryOf(table, after, tx.now))]),
  );
  if (journal && onJournaled) journal.onAppended = onJournaled;
  const { rows } = await sql<{ allowed: boolean; keys: string[] }>`
    with allowed as materialized (select ${await caughtUp(tx)} and ${onlyIf} as holds),
      ${rowsToWrite(table, added, stored)}
      ${withWrites([
        updateOf(table.name, table.key, columns, written(sql.ref(`stored.${table.key}`))),
        historyOf(table.entity, steps, tx.now, written(sql`subject`)),
        storingOfEntries([...entries.values()], written(sql`substr(about, strpos(about, ' ') + 1)`)),
        ...table.writesBeside(changes, tx),
        ...alongside,
      ])}
    select (select holds from allowed) as allowed, array(select key from written) as keys
  `.execute(tx.db);
  if (!rows[0]?.allowed) return undefined;

  const keys = new Set(rows[0].keys);
  const done = changes.filter(({ after }) => keys.has(keyOf(table, after)));
  journal?.entries.push(...[...keys].flatMap((key) => entries.get(key) ?? []));
  for (const change of done) {
    tx.nudges.push(...table.nudgesOf(change, tx));
    if (table.wakes?.(change)) tx.wakeups.push(keyOf(table, change.after));
    tx.logs.push(...logsOf(table.entity, change.after.steps, table.subjectOf(change.after)));
  }
  await writeCases(tx, table, done.filter(table.changesCases));
  return done.map(({ after }) => after);
}

/** A case's log line then says all that its row's lines say. */
async function writeCases<Row>(tx: Tx, table: Table<Row>, changes: readonly Change<Row>[]): Promise<void> {
  const earlierLines = tx.logs.length;
  await table.writeCases(tx, changes);
  const subjects = new Map(changes.map(({ after }) => [keyOf(table, after), table.subjectOf(after)]));
  for (const [fields] of tx.logs.slice(earlierLines))
    Object.assign(fields, subjects.get((fields as { subject: string }).subject));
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
