import { type RawBuilder, sql } from 'kysely';
import type { Database } from './database.ts';
import type { Tables } from './tables.ts';

// Many rows, and many writes, in one statement: a round trip costs more than a small write.

/** An insert or an update that has not run yet, or nothing where there is nothing to write. */
export type Write = RawBuilder<unknown> | undefined;

/** A piece of SQL that is true or false. */
export type Condition = RawBuilder<unknown>;

export const ALWAYS: Condition = sql`true`;

export async function holds(db: Database, condition: Condition): Promise<boolean> {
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

const toColumn = (field: string): string => field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** Rows as a table to select from, typed like `table`. Every row must have the same fields. */
export function asRecords(
  table: keyof Tables,
  rows: readonly object[],
  fields = Object.keys(rows[0] ?? {}),
): { columns: RawBuilder<unknown>; records: RawBuilder<unknown> } {
  const columns = fields.map(toColumn);
  const json = rows.map((row) =>
    Object.fromEntries(fields.map((field, index) => [columns[index], (row as Row)[field]])),
  );
  return {
    columns: sql.raw(columns.join(', ')),
    records: sql`json_populate_recordset(null::${sql.raw(toColumn(table))}, ${JSON.stringify(json)})`,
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
  const assignments = [...fields].map(toColumn).map((column) => `${column} = changed.${column}`);
  // The list of keys keeps the planner on the index, whatever it guesses about the records.
  return sql`
    update ${sql.table(table)} as stored set ${sql.raw(assignments.join(', '))}
    from ${asRecords(table, rows, [key, ...fields]).records} as changed
    where ${sql.raw(`stored.${key} = changed.${key} and stored.${key}`)} = any(${rows.map((row) => row[key])}) and ${onlyIf}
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
