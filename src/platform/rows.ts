import { type RawBuilder, sql } from 'kysely';
import type { Database } from './database.ts';
import type { Tables } from './tables.ts';

// Many rows, and many writes, in one statement: a round trip costs more than a small write.

/** An insert or an update that has not run yet, or nothing where there is nothing to write. */
export type Write = RawBuilder<unknown> | undefined;

/** None of the writes sees what another does. */
export async function writeTogether(db: Database, writes: readonly Write[]): Promise<void> {
  const [main, ...others] = writes.filter((write) => write !== undefined);
  const steps = others.map((write, index) => sql`${sql.raw(`write_${index}`)} as (${write})`);
  await (steps.length > 0 ? sql`with ${sql.join(steps)} ${main}` : main)?.execute(db);
}

type Row = Record<string, unknown>;

const toColumn = (field: string): string => field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

function asRecords(table: keyof Tables, fields: string[], rows: readonly object[]): RawBuilder<unknown> {
  const columns = fields.map(toColumn);
  const json = rows.map((row) =>
    Object.fromEntries(fields.map((field, index) => [columns[index], (row as Row)[field]])),
  );
  return sql`json_populate_recordset(null::${sql.raw(toColumn(table))}, ${JSON.stringify(json)})`;
}

// Rules never change a value in place, so one that is the same object is unchanged.
const isSame = (a: unknown, b: unknown): boolean =>
  a === b || (a instanceof Date && b instanceof Date && a.getTime() === b.getTime());

/**
 * Writes only the rows that differ, and only the columns in which some row does. `before` is a row as it
 * was locked, and `after` may have more fields.
 */
export function updateOf(
  table: keyof Tables,
  key: string,
  pairs: readonly (readonly [before: object, after: object])[],
): Write {
  const fields = new Set<string>();
  const rows: Row[] = [];
  for (const [before, after] of pairs as readonly (readonly [Row, Row])[]) {
    const changed = Object.keys(before).filter((field) => !isSame(before[field], after[field]));
    for (const field of changed) fields.add(field);
    if (changed.length > 0) rows.push(after);
  }
  if (rows.length === 0) return undefined;
  const assignments = [...fields].map(toColumn).map((column) => `${column} = changed.${column}`);
  // The list of keys keeps the planner on the index, whatever it guesses about the records.
  return sql`
    update ${sql.table(table)} as stored set ${sql.raw(assignments.join(', '))}
    from ${asRecords(table, [key, ...fields], rows)} as changed
    where ${sql.raw(`stored.${key} = changed.${key} and stored.${key}`)} = any(${rows.map((row) => row[key])})
  `;
}

/** Every row must have the same fields. */
export function upsertOf(table: keyof Tables, key: string, rows: readonly object[]): Write {
  if (rows.length === 0) return undefined;
  const fields = Object.keys(rows[0] ?? {});
  const columns = fields.map(toColumn);
  const list = sql.raw(columns.join(', '));
  return sql`
    insert into ${sql.table(table)} (${list}) select ${list} from ${asRecords(table, fields, rows)}
    on conflict (${sql.raw(key)}) do update set ${sql.raw(columns.map((column) => `${column} = excluded.${column}`).join(', '))}
  `;
}
