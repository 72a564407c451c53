import { type RawBuilder, sql } from 'kysely';
import type { Database } from './database.ts';
import { PREPARED_MARK } from './prepared.ts';
import type { Tables } from './tables.ts';

// Many rows, and many writes, in one statement: a round trip costs more than a small write.

/** An insert or an update that has not run yet, or nothing where there is nothing to write. */
export type Write = RawBuilder<unknown> | undefined;

/** A piece of SQL that is true or false. */
export type Condition = RawBuilder<unknown>;

export const ALWAYS: Condition = sql`true`;

/** Put in a statement that runs for every order or payment, is costly to plan, and whose plan suits any values. */
export const PREPARED = sql.raw(PREPARED_MARK);

/** With one value the statement is also prepared. A batch is planned anew, which costs little beside its work. */
export function isOneOf(column: RawBuilder<unknown>, values: readonly unknown[]): Condition {
  return values.length === 1 ? sql`${PREPARED} ${column} = ${values[0]}` : sql`${column} = any(${values})`;
}

export async function isTrue(db: Database, condition: Condition): Promise<boolean> {
  return (await sql`select where ${condition}`.execute(db)).rows.length > 0;
}

/** None of the writes sees what another does. */
export async function writeTogether(db: Database, writes: readonly Write[]): Promise<void> {
  const [main, ...others] = writes.filter((write) => write !== undefined);
  await (others.length > 0 ? sql`with main as (${main}) ${withWrites(others)} select` : main)?.execute(db);
}

/** The writes as further entries of a `with` clause. */
export function withWrites(writes: readonly Write[]): RawBuilder<unknown> {
  const entries = writes.flatMap((write, index) =>
    write ? sql`, ${sql.raw(`write_${index}`)} as (${write})` : [],
  );
  return sql.join(entries, sql``);
}

type Row = Record<string, unknown>;

// Kept, since a batch asks for the same few dozen names thousands of times.
const COLUMNS = new Map<string, string>();

function toColumn(field: string): string {
  const column = COLUMNS.get(field) ?? field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  COLUMNS.set(field, column);
  return column;
}

function underColumns(row: object, fields: readonly string[]): Row {
  const record: Row = {};
  for (const field of fields) record[toColumn(field)] = (row as Row)[field];
  return record;
}

/** Rows as a table to select from, typed like `table`. Every row must have the same fields. */
export function asRecords(
  table: keyof Tables,
  rows: readonly object[],
  fields = Object.keys(rows[0] ?? {}),
): { columns: RawBuilder<unknown>; records: RawBuilder<unknown> } {
  const json = JSON.stringify(rows.map((row) => underColumns(row, fields)));
  return {
    columns: sql.raw(fields.map(toColumn).join(', ')),
    records: sql`json_populate_recordset(null::${sql.raw(toColumn(table))}, ${json})`,
  };
}

// Rules never change a value in place, so one that is the same object is unchanged.
function changedFields(before: object, after: object): string[] {
  const isSame = (a: unknown, b: unknown): boolean =>
    a === b || (a instanceof Date && b instanceof Date && a.getTime() === b.getTime());
  return Object.keys(before).filter((field) => !isSame((before as Row)[field], (after as Row)[field]));
}

export function differs(before: object, after: object): boolean {
  return changedFields(before, after).length > 0;
}

/** Writes only the rows that differ, and only the columns in which some row does. The table is named `stored`. */
export function updateOf(
  table: keyof Tables,
  key: string,
  pairs: readonly (readonly [before: object, after: object])[],
  onlyIf = ALWAYS,
): Write {
  const fields = new Set<string>();
  const rows: Row[] = [];
  for (const [before, after] of pairs) {
    const changed = changedFields(before, after);
    for (const field of changed) fields.add(field);
    if (changed.length > 0) rows.push(after as Row);
  }
  if (rows.length === 0) return undefined;
  const changed = [...fields];
  const columns = sql.raw(changed.map(toColumn).join(', '));
  const keys = rows.map((row) => row[key]);
  // JSON has no line break of its own. Each row finds its line by position, with no join: the planner cannot
  // tell how many records there are, and may compare every row with every record.
  const lines = rows.map((row) => JSON.stringify(underColumns(row, changed))).join('\n');
  const storedKey = sql.raw(`stored.${key}`);
  const line = sql`(select string_to_array(${lines}, chr(10)))[array_position(${keys}, ${storedKey})]`;
  return sql`
    update ${sql.table(table)} as stored
    set (${columns}) = (select ${columns} from json_populate_record(null::${sql.raw(toColumn(table))}, ${line}::json))
    where ${isOneOf(storedKey, keys)} and ${onlyIf}
  `;
}

/** Every row must have the same fields. */
export function upsertOf(table: keyof Tables, key: string, rows: readonly object[], onlyIf = ALWAYS): Write {
  if (rows.length === 0) return undefined;
  const { columns, records } = asRecords(table, rows);
  const assignments = Object.keys(rows[0] ?? {}).map(
    (field) => `${toColumn(field)} = excluded.${toColumn(field)}`,
  );
  return sql`
    insert into ${sql.table(table)} (${columns}) select ${columns} from ${records} where ${onlyIf}
    on conflict (${sql.raw(key)}) do update set ${sql.raw(assignments.join(', '))}
  `;
}

/** Reads what `json_agg` made of a table's rows. A column holds a time if its name ends in `_at`, `_until` or `_by`. */
export function rowsIn<Shape>(json: unknown): Shape[] {
  return ((json ?? []) as Row[]).map((row) => {
    const shaped: Row = {};
    for (const column in row) {
      const { field, isTime } = fieldOf(column);
      shaped[field] = isTime && row[column] ? new Date(row[column] as string) : row[column];
    }
    return shaped as Shape;
  });
}

const FIELDS = new Map<string, { field: string; isTime: boolean }>();

function fieldOf(column: string): { field: string; isTime: boolean } {
  const known = FIELDS.get(column) ?? {
    field: column.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
    isTime: /_(at|until|by)$/.test(column),
  };
  FIELDS.set(column, known);
  return known;
}
