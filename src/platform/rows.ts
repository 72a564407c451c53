import { sql } from 'kysely';
import type { Database } from './database.ts';
import type { Tables } from './tables.ts';

// Many rows in one statement with one parameter. Every row must have the same fields.

const toColumn = (field: string): string => field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

function asRecords(
  table: keyof Tables,
  rows: readonly object[],
): { columns: string[]; records: ReturnType<typeof sql> } {
  const fields = Object.keys(rows[0] ?? {});
  const columns = fields.map(toColumn);
  const json = rows.map((row) =>
    Object.fromEntries(fields.map((field, index) => [columns[index], row[field as keyof object]])),
  );
  return {
    columns,
    records: sql`json_populate_recordset(null::${sql.raw(toColumn(table))}, ${JSON.stringify(json)})`,
  };
}

export async function updateRows(
  db: Database,
  table: keyof Tables,
  key: string,
  rows: readonly object[],
): Promise<void> {
  if (rows.length === 0) return;
  const { columns, records } = asRecords(table, rows);
  const assignments = columns
    .filter((column) => column !== key)
    .map((column) => `${column} = changed.${column}`);
  const keys = rows.map((row) => row[key as keyof object]);
  // The list of keys keeps the planner on the index, whatever it guesses about the records.
  await sql`
    update ${sql.table(table)} as stored set ${sql.raw(assignments.join(', '))}
    from ${records} as changed
    where ${sql.raw(`stored.${key} = changed.${key} and stored.${key}`)} = any(${keys})
  `.execute(db);
}

export async function upsertRows(
  db: Database,
  table: keyof Tables,
  key: string,
  rows: readonly object[],
): Promise<void> {
  if (rows.length === 0) return;
  const { columns, records } = asRecords(table, rows);
  const list = sql.raw(columns.join(', '));
  await sql`
    insert into ${sql.table(table)} (${list}) select ${list} from ${records}
    on conflict (${sql.raw(key)}) do update set ${sql.raw(columns.map((column) => `${column} = excluded.${column}`).join(', '))}
  `.execute(db);
}
