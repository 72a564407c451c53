import { sql } from 'kysely';
import type { Tx } from '../db/transaction.ts';
import type { Step } from '../history/history.ts';
import type { Entry } from '../journal/entry.ts';
import type { Change, Table, Tracked } from './writer.ts';

// An order's or a payment's entry in the journal holds its image: all of the row that can be kept, as it then stood.
// So the newest entry is enough to put the row back, and a lost one does no harm.

export interface RowEntry<Image = object> {
  number: number;
  image: Image;
  /** Without their details, which may quote a person or an outside system. */
  steps: Step[];
  /** The cases that the change opened. */
  incidents: { kind: string; details: object }[];
}

// An image has these, and a change of them alone is not worth an entry.
const ROUTINE = new Set(['dueAt', 'reviewAt', 'version', 'totalCents']);

/** Whether the change is a decision, and not only a question or news from outside. */
export function isDecision<Row extends Tracked>(
  { imageOf }: Pick<Table<Row>, 'imageOf'>,
  { before, after }: Change<Row>,
): boolean {
  const hasActed = after.incidents.length > 0 || after.steps.some(({ operator }) => operator);
  return hasActed || !isAlike(imageOf(before), imageOf(after));
}

/** It runs for each of PIED's events, so it compares in place. */
function isAlike(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (a instanceof Date && b instanceof Date) return a.getTime() === b.getTime();
  if (!a || !b || typeof a !== 'object' || typeof b !== 'object') return false;
  const [first, second] = [a as Record<string, unknown>, b as Record<string, unknown>];
  const keys = Object.keys(first);
  return (
    keys.length === Object.keys(second).length &&
    keys.every((key) => ROUTINE.has(key) || isAlike(first[key], second[key]))
  );
}

export function entryOf<Row extends Tracked>(
  {
    entity,
    key,
    imageOf,
    keptOfCase = (details) => details,
  }: Pick<Table<Row>, 'entity' | 'key' | 'imageOf' | 'keptOfCase'>,
  row: Row,
  at: Date,
): Entry<RowEntry> {
  const data = {
    number: row.journalNumber,
    image: imageOf(row),
    steps: row.steps.map(({ detail: _detail, ...step }) => step),
    incidents: row.incidents.map(({ kind, details }) => ({ kind: kind.name, details: keptOfCase(details) })),
  };
  return { kind: entity, subject: row[key] as string, at, data };
}

export function readRowsOf<Row>({ db }: Tx, table: Table<Row>, entries: readonly Entry[]): Promise<Row[]> {
  const keys = entries.filter(({ kind }) => kind === table.entity).map(({ subject }) => subject);
  return table.read(db, sql`where ${sql.ref(table.key)} = any(${keys})`);
}
