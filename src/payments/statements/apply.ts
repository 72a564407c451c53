import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '../../platform/context.ts';
import { LOCK_NOT_AVAILABLE } from '../../platform/db/database.ts';
import { type Tx, transact } from '../../platform/db/transaction.ts';
import { Problem } from '../../platform/http/problem.ts';
import { excerpt } from '../../platform/text.ts';
import { SECOND } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { tickNudge } from '../../work/periodic.ts';
import { DAILY_FILE } from '../messages.ts';
import { changePayments, lockPayments } from '../store.ts';
import { closeAbsences, raiseDivergences, recordDivergences } from './divergences.ts';
import { noteArrival } from './expected.ts';
import { withDownloaded } from './file.ts';
import { type Finding, isDivergence } from './finding.ts';
import { planStatement } from './plan.ts';
import { bytesOf } from './receive.ts';
import { type Reconciliation, resultOf } from './result.ts';
import { applyFinding } from './rules.ts';
import { failUpload, findUpload, type Upload } from './uploads.ts';

// A file is applied whole or not at all. Once its plan has committed, its findings are applied in short steps, and
// if this process dies the sweep has another finish them.

interface StatementFile {
  path: string;
  name: string;
  /** Null for the daily fetch. */
  operator: string | null;
  dryRun?: boolean;
  onRead?: (bytes: number) => void;
}

/** For a file on this process's own disk. Applying it again, under any name or date, changes nothing. */
export async function applyStatement(
  ctx: Runtime,
  { path, name, operator, dryRun = false, onRead }: StatementFile,
): Promise<Reconciliation> {
  const id = randomUUID();
  await planStatement(ctx, { id, name: excerpt(name, 200), operator, isTrial: dryRun }, path, onRead);
  await applyFindings(ctx, id);
  return resultOf(ctx.db, (await findUpload(ctx.db, id)) as Upload);
}

// A file that has stopped this many workers would stop the next one too.
const MAX_ATTEMPTS = 5;

/** A worker's job: takes an upload on from wherever it stands. */
export async function applyUpload(ctx: Runtime, id: string): Promise<void> {
  const upload = await ctx.db
    .updateTable('uploads')
    .set((eb) => ({ attempts: eb('attempts', '+', 1) }))
    .where('id', '=', id)
    .where('state', '=', 'waiting')
    .returning(['name', 'operator', 'isTrial', 'attempts'])
    .executeTakeFirst();
  if (upload) {
    const { attempts, ...about } = upload;
    try {
      if (attempts > MAX_ATTEMPTS) throw new Problem(500, 'internal', DAILY_FILE.neverRead());
      await withDownloaded(bytesOf(ctx.db, id), 0, (path) => planStatement(ctx, { id, ...about }, path));
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      await failUpload(ctx, id, error);
    }
  }
  await applyFindings(ctx, id);
}

const STEP = 50;

// A step holds the locks that it has while it waits for one more, and no deadline may wait on those.
const LOCK_WAIT = SECOND / 4;
const MAX_LOCKED_STEPS = 100;

async function applyFindings(ctx: Context, id: string): Promise<void> {
  for (let locked = 0; ; ) {
    ctx.stopping.signal.throwIfAborted();
    try {
      if (await transact(ctx, (tx) => step(tx, id))) return;
    } catch (error) {
      if ((error as { code?: string }).code !== LOCK_NOT_AVAILABLE || ++locked > MAX_LOCKED_STEPS)
        throw error;
      await sleep(2 * LOCK_WAIT);
    }
  }
}

/** Locks the upload, payments, stock and cases, in that order. Gives whether the upload is finished. */
async function step(tx: Tx, uploadId: string): Promise<boolean> {
  const { db } = tx;
  const upload = await db
    .selectFrom('uploads')
    .select('result')
    .where('id', '=', uploadId)
    .where('state', '=', 'applying')
    .forNoKeyUpdate()
    .executeTakeFirst();
  if (!upload) return true;

  const next = db
    .selectFrom('findings')
    .select('number')
    .where('uploadId', '=', uploadId)
    .where('isDone', '=', false)
    .orderBy('number')
    .limit(STEP);
  const taken = await db
    .updateTable('findings')
    .set({ isDone: true })
    .where('uploadId', '=', uploadId)
    .where('number', 'in', next)
    .returningAll()
    .execute();
  const findings = taken.toSorted((a, b) => a.number - b.number) as Finding[];
  // A divergence that an earlier file showed has been acted on.
  const fresh = await recordDivergences(tx, findings.filter(isDivergence));
  const news = findings.filter((finding) => !isDivergence(finding) || fresh.includes(finding));
  const ids = [...new Set(news.flatMap(({ paymentId }) => paymentId ?? []))];
  await changePayments(tx, await lockPayments(tx, ids, { lockWait: LOCK_WAIT }), (payment) =>
    news
      .filter(({ paymentId }) => paymentId === payment.id)
      .reduce((current, finding) => applyFinding(current, finding, tx), payment),
  );
  await closeAbsences(tx, news);
  await raiseDivergences(tx, fresh);
  if (taken.length === STEP) return false;

  await noteArrival(tx, (upload.result as Reconciliation).covers);
  await db.updateTable('uploads').set({ state: 'done' }).where('id', '=', uploadId).execute();
  // The sweep adds the jobs that sum its days.
  tx.nudges.push(tickNudge('sweep'));
  tx.logs.push([{ upload: uploadId }, 'applied a statement']);
  return true;
}
