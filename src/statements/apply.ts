import { sql } from 'kysely';
import { z } from 'zod';
import { readStatement } from '../adapters/cielo/statement/read.ts';
import type { Context } from '../platform/context.ts';
import { openDatabase } from '../platform/database.ts';
import { DIVERGENCE_KINDS } from '../platform/tables.ts';
import { excerpt } from '../platform/text.ts';
import { MINUTE } from '../platform/time.ts';
import { type Tx, transact } from '../platform/transaction.ts';
import { coverDays } from './absence.ts';
import { LISTED, settleDifferences } from './differences.ts';
import { closeFoundAbsences } from './divergences.ts';
import { noteArrival } from './expected.ts';
import { sha256Of } from './file.ts';
import { countSales, loadSales, rememberSales } from './match.ts';

export const reconciliation = z.object({
  format: z.enum(['cielo03', 'portal']),
  covers: z.array(z.string()).describe('The days for which it proves absence'),
  sales: z.int().describe('Charges, not lines'),
  matched: z.int().describe('Those of a payment that Vigia knows'),
  foreign: z.int(),
  unnamedReversals: z
    .int()
    .describe('Cancellations and chargebacks that name no sale, and so cannot be matched'),
  cancelled: z.int().describe('Escalated payments that it shows were never charged'),
  divergenceCount: z.int(),
  divergences: z
    .array(z.object({ kind: z.enum(DIVERGENCE_KINDS), requestId: z.string() }))
    .describe(`The first ${LISTED}`),
  repeated: z.boolean().describe('Whether these very bytes were applied before'),
});

export type Reconciliation = z.infer<typeof reconciliation>;

export interface StatementFile {
  path: string;
  name: string;
  /** Null for the daily fetch. */
  operator: string | null;
  dryRun?: boolean;
  onRead?: (bytes: number) => void;
}

class DryRun extends Error {}

/** Applies a file whole or not at all. Applying it again, under any name or date, changes nothing. */
export async function applyStatement(ctx: Context, file: StatementFile): Promise<Reconciliation> {
  // A connection of its own, with more patience, so that a large file keeps nothing else waiting.
  const db = openDatabase(ctx.settings.database, ctx.log, { size: 1, statementTimeout: 10 * MINUTE });
  let result: Reconciliation | undefined;
  try {
    await transact({ ...ctx, db }, async (tx) => {
      result = await reconcile(tx, file);
      if (file.dryRun) throw new DryRun();
    });
  } catch (error) {
    if (!(error instanceof DryRun)) throw error;
  } finally {
    await db.destroy();
  }
  return result as Reconciliation;
}

async function reconcile(tx: Tx, file: StatementFile): Promise<Reconciliation> {
  // One file at a time, since each must see the sales of those before it.
  await sql`set local idle_in_transaction_session_timeout = '2min'; set local jit = off; lock table statements in exclusive mode`.execute(
    tx.db,
  );
  const heading = await loadSales(tx, readStatement(file.path, file.onRead));
  await rememberSales(tx);
  const covers = await coverDays(tx, heading);
  const differences = await settleDifferences(tx, covers);
  await closeFoundAbsences(tx);
  await noteArrival(tx, covers);

  const { sales, matched, foreign, unnamedReversals } = await countSales(tx);
  const summary = { format: heading.format, covers, sales, matched };
  const { numInsertedOrUpdatedRows } = await tx.db
    .insertInto('statements')
    .values({
      ...summary,
      foreignSales: foreign,
      divergences: differences.divergenceCount,
      sha256: await sha256Of(file.path),
      name: excerpt(file.name, 200),
      appliedAt: tx.now,
      appliedBy: file.operator,
    })
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirstOrThrow();
  tx.logs.push([{ ...summary, divergences: differences.divergenceCount }, 'applied a statement']);
  return { ...summary, foreign, unnamedReversals, ...differences, repeated: numInsertedOrUpdatedRows === 0n };
}
