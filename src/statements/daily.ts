import { request } from 'undici';
import { openCaseOnce } from '../cases/cases.ts';
import { planDuty } from '../core/duties.ts';
import type { Context } from '../platform/context.ts';
import { loginOf } from '../platform/outbound.ts';
import { Stuck } from '../platform/stuck.ts';
import { describeError } from '../platform/text.ts';
import { backoff, earliest, HOUR, MINUTE, plus } from '../platform/time.ts';
import { transact } from '../platform/transaction.ts';
import { applyStatement } from './apply.ts';
import { addDays, awaitedStatements, dueAtOn, type Expected, noteArrival, today } from './expected.ts';
import { withDownloaded } from './file.ts';

/** Fetches each file that is due and has not come, and opens a case for one that is an hour late. */
export async function collectStatements(ctx: Context): Promise<void> {
  const { settings } = ctx;
  const { url } = settings.statements;
  for (const { day } of await transact(ctx, awaitedStatements)) {
    if (url) await tryFetch(ctx, url, day);
  }

  const missing = await transact(ctx, async (tx) => {
    const awaited = await awaitedStatements(tx);
    const lateAt = ({ day }: Expected): Date => plus(dueAtOn(settings, day), HOUR);
    for (const late of awaited.filter((expected) => lateAt(expected) <= tx.now)) {
      await openCaseOnce(
        tx,
        { kind: 'statement-missing', subject: late.day, details: { answer: late.lastError } },
        new Date(0),
      );
    }
    const day = today(settings, tx.now);
    const moments = [
      dueAtOn(settings, day),
      dueAtOn(settings, addDays(day, 1)),
      ...awaited.map(lateAt),
    ].filter((time) => time > tx.now);
    // Even with nothing awaited it looks again soon, which is how a new setting takes effect.
    const longest = 60 * settings.sweepInterval;
    const retries = url
      ? awaited.map(({ attempts }) => backoff(attempts, settings.sweepInterval, longest))
      : [];
    await planDuty(tx.db, 'statement', earliest(plus(tx.now, Math.min(longest, ...retries)), ...moments));
    return awaited.find(({ lastError }) => url && lastError);
  });
  if (missing) throw new Stuck(`The statement of ${missing.day} will be fetched again: ${missing.lastError}`);
}

async function tryFetch(ctx: Context, template: string, day: string): Promise<void> {
  try {
    await fetchAndApply(ctx, template.replaceAll('{date}', day), day);
  } catch (error) {
    ctx.stopping.signal.throwIfAborted();
    await ctx.db
      .updateTable('expectedStatements')
      .set((eb) => ({ attempts: eb('attempts', '+', 1), lastError: describeError(error) }))
      .where('day', '=', day)
      .execute();
  }
}

async function fetchAndApply(ctx: Context, url: string, day: string): Promise<void> {
  const patience = { headersTimeout: MINUTE, bodyTimeout: MINUTE, signal: ctx.stopping.signal };
  const { statusCode, headers, body } = await request(url, { headers: loginOf(url), ...patience });
  try {
    if (statusCode !== 200) throw new Error(`HTTP ${statusCode}`);
    const { format, repeated, covers } = await withDownloaded(
      body,
      Number(headers['content-length']),
      (path) => applyStatement(ctx, { path, name: day, operator: null }),
    );
    const dayBefore = addDays(day, -1);
    const isNew = format === 'portal' ? !repeated : covers.includes(dayBefore);
    if (!isNew) throw new Error("the URL gave another day's file");
    await transact(ctx, (tx) => noteArrival(tx, [dayBefore]));
  } finally {
    await body.dump();
  }
}
