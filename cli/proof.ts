import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { advanceCheck } from '../src/orders/checks/check.ts';
import { type CheckProgress, readProgress } from '../src/orders/checks/store.ts';
import { postponedUntil } from '../src/orders/intake/budget.ts';
import { transact } from '../src/platform/db/transaction.ts';
import { periodQuery } from '../src/platform/http/period.ts';
import { parseInput } from '../src/platform/http/problem.ts';
import { type Language, languageOf } from '../src/platform/language.ts';
import { isDue } from '../src/platform/time.ts';
import type { Runtime } from '../src/ports/runtime.ts';
import { checkAfresh } from '../src/proof/check.ts';
import { provenPeriod } from '../src/proof/period.ts';
import { readProof } from '../src/proof/proof.ts';
import { readProofView } from '../src/proof/view.ts';
import { connected, shellOperator } from './connected.ts';
import { type Output, print } from './output.ts';
import { showProgress } from './progress.ts';
import { proofInText } from './proof-text.ts';

interface Options extends Output {
  from?: string;
  to?: string;
  erpList?: string;
  column?: string;
  totalColumn?: string;
}

export function proof(options: Options): Promise<void> {
  const { erpList, column: codeColumn, totalColumn } = options;
  if (erpList === undefined && (codeColumn ?? totalColumn))
    throw new Error('--column and --total-column name columns of an export, so they need --erp-list');
  const days = {
    from: parseInput(periodQuery.shape.from, options.from, '--from'),
    to: parseInput(periodQuery.shape.to, options.to, '--to'),
  };
  return connected(async (ctx) => {
    const { settings, systems } = ctx;
    const language = languageOf({ ...settings, locale: 'en' });
    const period = provenPeriod({ settings, now: ctx.now() }, days);
    const list =
      erpList === undefined ? undefined : await systems.readErpList(erpList, { codeColumn, totalColumn });
    const askedAt = ctx.now();
    const id = await transact(ctx, (tx) => checkAfresh(tx, period, shellOperator(), list));
    if (id) await follow(ctx, language, id, askedAt);

    const view = await readProofView(ctx, period);
    print(options, view, proofInText(language, view, await readProof(ctx, period, { asStored: true })));
    if ([view.orders, view.payments].some((wing) => wing?.verdict === 'disagrees')) process.exitCode = 1;
  });
}

/** Takes the check's steps to the end, in turn with any worker that does, so the command needs none. */
async function follow(ctx: Runtime, language: Language, id: number, askedAt: Date): Promise<void> {
  const progress = showProgress();
  let shownStage: string | undefined;
  try {
    for (;;) {
      // PIED lists for one check at a time, and one that was left halfway may have nobody else to finish it.
      const checks = await readProgress(
        ctx,
        sql`id = ${id} or (finished_at is null and poll_id is not null)`,
      );
      const check = checks.find((each) => each.id === id);
      if (!check) throw new Error('The database has gone back to before this check. Run the command again');
      if (!shownStage && check.startedAt < askedAt)
        console.error(`Going on with the check that began at ${language.time(check.startedAt)}.`);

      const isListing = check.stage === 'listing';
      const next = (isListing && !check.pollId && checks.find(({ pollId }) => pollId)) || check;
      const stage: string = (check.finishedAt && shownStage) || (await stageOf(ctx, language, check, next));
      const { done, total } = check;
      // Where standard error is no terminal, a new bar prints at once.
      if (stage !== shownStage) progress.stop();
      if (total !== 0 || isListing)
        progress.update(done, total || 1, total ? `${done}/${total} orders, ${stage}` : stage);
      shownStage = stage;
      if (check.finishedAt) return;

      if (isDue(next.dueAt, ctx.now())) await advanceCheck(ctx, next.id);
      else await sleep(200);
    }
  } finally {
    progress.stop();
  }
}

async function stageOf(
  ctx: Runtime,
  { time }: Language,
  check: CheckProgress,
  next: CheckProgress,
): Promise<string> {
  if (check.stage === 'comparing') {
    if (check.hasList) return "comparing with the ERP's export";
    return check.failures > 0 && !check.isErpGivenUp
      ? 'waiting to try the ERP again'
      : 'comparing with the ERP';
  }
  const until = next.nextPageAt && (await postponedUntil(ctx, { purpose: 'backfill', page: 1 }));
  if (until) return `waiting for PIED's budget until ${time(until)}`;
  return next === check ? "reading PIED's list" : "waiting for an earlier check to read PIED's list";
}
