import { sql } from 'kysely';
import { openDatabase } from '../../platform/db/database.ts';
import { asRecords, isTrue } from '../../platform/db/rows.ts';
import { type Tx, transact, untilCaughtUp } from '../../platform/db/transaction.ts';
import { MINUTE, plus } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import type { StatementReader } from '../../ports/statements.ts';
import { markDays } from '../movements/marks.ts';
import { absentPayments, daysCovered, noteCovered } from './absence.ts';
import { absencesExplained } from './divergences.ts';
import { sha256Of } from './file.ts';
import { type Finding, isDivergence } from './finding.ts';
import { judge } from './judge.ts';
import { daysTouched, loadMovements, rememberLines, totalsOfFile } from './lines.ts';
import { countSales, loadSales, oddLines, suspects } from './match.ts';
import { withPayments } from './queries.ts';
import type { Summary } from './result.ts';
import { insertUpload, type NewUpload, recordUpload } from './uploads.ts';

// The first half of applying a file: one long transaction that reads it whole and works out all that it changes.
// It locks no payment and no case. If it does not commit, nothing has happened. The second half is in apply.ts.

/** `upload` is stored already, and waiting, or is stored by this. */
export async function planStatement(
  ctx: Runtime,
  upload: NewUpload,
  path: string,
  onRead?: (bytes: number) => void,
): Promise<void> {
  await untilCaughtUp(ctx);
  const sha256 = await sha256Of(path);
  // A connection of its own, with more patience, so that a large file keeps nothing else waiting.
  const db = openDatabase(ctx.settings.database, ctx.log, { size: 1, statementTimeout: 10 * MINUTE });
  const plan = async (tx: Tx): Promise<void> => {
    // One file at a time, since each must see the sales of those before it. And one core, beside the webhook.
    await sql`
      set local idle_in_transaction_session_timeout = '2min'; set local max_parallel_workers_per_gather = 0;
      lock table statements in exclusive mode`.execute(tx.db);
    if (await insertUpload(tx, upload)) await recordUpload(tx, upload);
    const own = tx.db
      .selectFrom('uploads')
      .select('isTrial')
      .where('id', '=', upload.id)
      .where('state', '=', 'waiting');
    if ((await own.executeTakeFirst())?.isTrial !== upload.isTrial) return;

    const earlier = await tx.db
      .selectFrom('statements')
      .select(['id', 'covers', 'totals'])
      .where('sha256', '=', sha256)
      .executeTakeFirst();
    const file = { sha256, path, onRead };
    if (earlier && !earlier.totals && !upload.isTrial) await readAmounts(tx, ctx, earlier, file);
    const outcome = earlier
      ? ({ state: 'done', statementId: earlier.id } as const)
      : await readAndJudge(tx, ctx, upload, file);
    await tx.db.updateTable('uploads').set(outcome).where('id', '=', upload.id).execute();
    if (!upload.isTrial) await tx.db.deleteFrom('uploadChunks').where('uploadId', '=', upload.id).execute();
  };
  await transact({ ...ctx, db }, plan).finally(() => db.destroy());
}

interface File {
  sha256: string;
  path: string;
  onRead: ((bytes: number) => void) | undefined;
}

/** For a file that was applied before its amounts were kept. It changes no payment again. */
async function readAmounts(
  tx: Tx,
  { systems: { statements: reader }, stopping }: Runtime,
  { id, covers }: { id: number; covers: string[] },
  file: File,
): Promise<void> {
  const heading = await loadSales(tx, reader.read(file.path, file.onRead), stopping.signal);
  await loadMovements(tx, heading, covers);
  await rememberLines(tx);
  const totals = JSON.stringify(await totalsOfFile(tx));
  await tx.db.updateTable('statements').set({ totals }).where('id', '=', id).execute();
  await markDays(tx, daysTouched(tx, covers, reader));
}

async function readAndJudge(
  tx: Tx,
  { systems: { statements: reader, acquirer }, stopping }: Runtime,
  { id, name, operator, isTrial }: NewUpload,
  file: File,
): Promise<{ state: 'applying' | 'done'; result: string; statementId?: number }> {
  const heading = await loadSales(tx, reader.read(file.path, file.onRead), stopping.signal);
  const covers = await daysCovered(tx, heading, reader.saleDated);
  await loadMovements(tx, heading, covers);
  const isExport = heading.days.length === 0;
  const queriesFrom = plus(tx.now, -(acquirer?.queryMemory ?? 0));
  const counts: Summary['findings'] = {};
  let [number, divergences] = [0, 0];
  for await (const findings of findingsOf(tx, covers, reader, isExport, queriesFrom)) {
    for (const { kind } of findings) counts[kind] = (counts[kind] ?? 0) + 1;
    divergences += findings.filter(isDivergence).length;
    const { columns, records } = asRecords(
      'findings',
      findings.map((finding) => ({ ...finding, uploadId: id, number: ++number, isDone: isTrial })),
    );
    if (findings.length > 0)
      await sql`insert into findings (${columns}) select ${columns} from ${records}`.execute(tx.db);
  }

  const { sales, matched, foreign } = await countSales(tx);
  const totals = await totalsOfFile(tx);
  const stored = { format: heading.format, covers, sales, matched };
  const summary: Summary = { ...stored, foreign, partial: isExport, findings: counts, totals };
  if (isTrial) return { state: 'done', result: JSON.stringify(summary) };

  const news = [
    await rememberLines(tx),
    await noteCovered(tx, covers),
    await hasNewFinding(tx, id, isExport),
  ];
  const nothingNew = !news.includes(true);
  if (nothingNew)
    await tx.db.updateTable('findings').set({ isDone: true }).where('uploadId', '=', id).execute();
  const result = JSON.stringify({ ...summary, nothingNew } satisfies Summary);
  const statement = await tx.db
    .insertInto('statements')
    .values({
      ...stored,
      foreignSales: foreign,
      divergences,
      totals: JSON.stringify(totals),
      sha256: file.sha256,
      name,
      appliedAt: tx.now,
      appliedBy: operator,
    })
    .returning('id')
    .executeTakeFirstOrThrow();
  // Last, since a payment that changes one of these days waits for this transaction from here on.
  await markDays(tx, daysTouched(tx, covers, reader));
  tx.logs.push([{ ...stored, divergences }, 'read a statement']);
  return { state: 'applying', result, statementId: statement.id };
}

/** A daily file's cancellation was asked about when its line first came. An export has no line for one. */
function hasNewFinding({ db }: Tx, uploadId: string, isExport: boolean): Promise<boolean> {
  const repeats: Finding['kind'][] = isExport ? ['unnamed-reversal'] : ['unnamed-reversal', 'ask'];
  return isTrue(
    db,
    sql`exists (
      select from findings where upload_id = ${uploadId} and kind <> all(${repeats}) and not exists (
        select from divergences
        where (request_id, kind, sales) = (findings.request_id collate "C", findings.kind, findings.sales)))`,
  );
}

async function* findingsOf(
  tx: Tx,
  covers: string[],
  { saleDated }: StatementReader,
  isExport: boolean,
  queriesFrom: Date,
): AsyncGenerator<Finding[]> {
  yield await absencesExplained(tx);
  for await (const batch of suspects(tx, queriesFrom))
    yield (await withPayments(tx.db, batch)).flatMap((suspect) => judge(suspect, suspect.payment, isExport));
  for await (const batch of absentPayments(tx, covers, saleDated)) {
    yield batch.map(({ id: paymentId, requestId, state, amountCents }) => {
      const kind = state === 'escalated' ? 'never-charged' : 'confirmed-not-charged';
      return { kind, requestId, paymentId, tid: null, amountCents, sales: 1, detail: null };
    });
  }
  yield* oddLines(tx);
}
