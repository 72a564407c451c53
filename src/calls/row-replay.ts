import type { Tx } from '../platform/db/transaction.ts';
import type { Entry } from '../platform/journal/entry.ts';
import { type RowEntry, readRowsOf } from '../platform/rows/images.ts';
import type { Change, Table, Tracked } from '../platform/rows/writer.ts';
import { changeRows } from '../platform/rows/writer.ts';
import type { Features } from '../ports/feature.ts';
import { makeWayFor } from './image.ts';
import type { CallChange } from './store.ts';

/** Puts back one run of a wing's entries. They are taken in one by one, and each row is then written once. */
interface RowReplay<Row> {
  /** Gives the change that the entry stands for, or nothing if the row is past it. `blank` stands in for a row that is not stored. */
  take: (entry: Entry, blank: Row, putBack: (stored: Row) => Row) => Change<Row> | undefined;
  write: (
    parts: Pick<Table<Row>, 'writesBeside'> & { callChangesOf: (change: Change<Row>) => CallChange[] },
  ) => Promise<void>;
}

export async function openRowReplay<Row extends Tracked>(
  tx: Tx,
  table: Table<Row>,
  entries: readonly Entry[],
  { cases }: Features,
): Promise<RowReplay<Row>> {
  const stored = new Map(
    (await readRowsOf(tx, table, entries)).map((row) => [row[table.key] as string, row]),
  );
  const changes = new Map<string, Change<Row>>();

  return {
    take({ subject, at, data }, blank, putBack) {
      const { number, steps, incidents } = data as RowEntry;
      const first = changes.get(subject)?.before ?? stored.get(subject) ?? blank;
      const before = changes.get(subject)?.after ?? first;
      if (number <= before.journalNumber) return undefined;
      const after = {
        ...putBack(before),
        journalNumber: number,
        steps: steps.map((step) => ({ ...step, at })),
      };
      const opened = incidents.map(({ kind, details }) => ({
        kind: cases.find(({ name }) => name === kind),
        subject,
        details,
      }));
      const sofar = { steps: [...before.steps, ...after.steps], incidents: [...before.incidents, ...opened] };
      changes.set(subject, { before: first, after: { ...after, ...sofar } });
      return { before, after };
    },

    async write({ writesBeside, callChangesOf }) {
      const all = [...changes.values()];
      await makeWayFor(tx.db, all.flatMap(callChangesOf));
      // No rule follows here, since a later entry may say what did. The sweep adds the jobs.
      const asTheyWere: Table<Row> = {
        ...table,
        writesBeside,
        applyRule: (row, rule, moment) => rule(row, moment),
        nudgesOf: () => [],
      };
      const rule = (row: Row): Row => (changes.get(row[table.key] as string) as Change<Row>).after;
      // The stored ones first: a purchase's new payment can be added only once its last one has ended.
      for (const isStored of [true, false]) {
        const rows = all.map(({ before }) => before).filter(({ revision }) => revision > 0 === isStored);
        const done = await changeRows(tx, asTheyWere, rows, rule);
        if (done.length < rows.length) throw new Error(`Another row of ${table.name} stands in the way`);
      }
    },
  };
}
