import type { Readable } from 'node:stream';
import { addDays, dayOf } from '../../platform/days.ts';
import { transact } from '../../platform/db/transaction.ts';
import { Failure, messageOf } from '../../platform/failure.ts';
import { Problem } from '../../platform/http/problem.ts';
import { asStored, inEnglish, JOINED } from '../../platform/message.ts';
import { Stuck } from '../../platform/stuck.ts';
import { backoff, earliest, MINUTE, plus } from '../../platform/time.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { planTask } from '../../work/scheduled-tasks.ts';
import { DAILY_FILE } from '../messages.ts';
import { applyStatement } from './apply.ts';
import { awaitedStatements, dueAtOn, noteArrival, urlOf } from './expected.ts';
import { withDownloaded } from './file.ts';
import { download } from './http.ts';
import { withSftp } from './sftp.ts';

/** Fetches each file that is due and has not come. */
export async function collectStatements(ctx: Runtime): Promise<void> {
  const { settings } = ctx;
  const { url } = settings.statements;
  for (const { day } of await transact(ctx, awaitedStatements)) {
    // The file of an earlier day may have turned out to be this one's.
    if (url && !(await hasArrived(ctx, day))) await tryFetch(ctx, url, day);
  }

  const missing = await transact(ctx, async (tx) => {
    const awaited = await awaitedStatements(tx);
    const day = dayOf(settings, tx.now);
    const moments = [dueAtOn(settings, day), dueAtOn(settings, addDays(day, 1))].filter(
      (time) => time > tx.now,
    );
    // Even with nothing awaited it looks again soon, which is how a new setting takes effect.
    const { statementRetry } = settings.timings.sweep;
    const retries = url ? awaited.map(({ attempts }) => backoff(attempts, statementRetry)) : [];
    await planTask(
      tx.db,
      'statement',
      earliest(plus(tx.now, Math.min(statementRetry.longest, ...retries)), ...moments),
    );
    return awaited.find(({ lastError }) => url && lastError);
  });
  if (missing)
    throw new Stuck(
      `The statement of ${missing.day} will be fetched again: ${inEnglish(missing.lastError ?? '')}`,
    );
}

async function hasArrived({ db }: Runtime, day: string): Promise<boolean> {
  return (
    await db
      .selectFrom('expectedStatements')
      .select('arrived')
      .where('day', '=', day)
      .executeTakeFirstOrThrow()
  ).arrived;
}

async function tryFetch(ctx: Runtime, template: string, day: string): Promise<void> {
  try {
    await (template.startsWith('sftp:') ? overSftp : overHttp)(ctx, urlOf(template, day), day);
  } catch (error) {
    ctx.stopping.signal.throwIfAborted();
    await ctx.db
      .updateTable('expectedStatements')
      .set((eb) => ({ attempts: eb('attempts', '+', 1), lastError: asStored(messageOf(error)) }))
      .where('day', '=', day)
      .execute();
  }
}

async function overHttp(ctx: Runtime, url: string, day: string): Promise<void> {
  const { statusCode, headers, body } = await download(url, ctx.stopping.signal);
  try {
    if (statusCode !== 200) throw new Error(`HTTP ${statusCode}`);
    if (!(await applyFor(ctx, day, day, body, Number(headers['content-length']))))
      throw new Failure(DAILY_FILE.anotherDay());
  } finally {
    await body.dump();
  }
}

// Of the files that a `*` matches. A mailbox may keep years of them.
const NEWEST_FILES = 20;

// A server that answers its keepalives and sends nothing must not keep the other chores waiting for good.
const SFTP_WITHIN = 30 * MINUTE;

function overSftp(ctx: Runtime, url: string, day: string): Promise<void> {
  const limits = { withinMs: SFTP_WITHIN, signal: ctx.stopping.signal };
  return withSftp(ctx.settings.statements, limits, async (server) => {
    const files = (await server.list(url)).slice(0, NEWEST_FILES);
    let problem = files.length > 0 ? DAILY_FILE.otherDays() : DAILY_FILE.absent();
    for (const { name, bytes, changedAt, open } of files) {
      const earlier = ctx.db
        .selectFrom('statements')
        .select('id')
        .where('name', '=', name)
        .where('appliedAt', '>', changedAt);
      if (await earlier.executeTakeFirst()) continue;
      try {
        if (await applyFor(ctx, day, name, open(), bytes)) return;
      } catch (error) {
        // One file that cannot be read must not hide the others.
        if (!(error instanceof Problem)) throw error;
        problem = JOINED.named({ name, problem: error.said });
      }
    }
    throw new Failure(problem);
  });
}

/** Applies a file, and gives whether it is the one that was due on that day. */
async function applyFor(
  ctx: Runtime,
  day: string,
  name: string,
  file: Readable,
  bytes: number,
): Promise<boolean> {
  const { partial, repeated, covers } = await withDownloaded(file, bytes, (path) =>
    applyStatement(ctx, { path, name, operator: null }),
  );
  const dayBefore = addDays(day, -1);
  const isIt = partial ? !repeated : covers.includes(dayBefore);
  if (isIt) await transact(ctx, (tx) => noteArrival(tx, [dayBefore]));
  return isIt;
}
