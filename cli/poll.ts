import { setTimeout as sleep } from 'node:timers/promises';
import { postponedUntil } from '../src/orders/intake/budget.ts';
import {
  beginBackfill,
  findPoll,
  lastPoll,
  type Poll,
  retryPollsNow,
} from '../src/orders/intake/poll-store.ts';
import { estimateLeft } from '../src/orders/intake/progress.ts';
import { FAILING, readNextPage } from '../src/orders/intake/read-page.ts';
import { pollNow, requireApi } from '../src/orders/intake/routes.ts';
import { keepPolling } from '../src/orders/watchdog/cadence.ts';
import { instant } from '../src/platform/config/formats.ts';
import { transact } from '../src/platform/db/transaction.ts';
import { recordDeed } from '../src/platform/history/audit.ts';
import { parseInput } from '../src/platform/http/problem.ts';
import { languageOf } from '../src/platform/language.ts';
import { inEnglish } from '../src/platform/message.ts';
import { Stuck } from '../src/platform/stuck.ts';
import { isDue, MINUTE } from '../src/platform/time.ts';
import type { Runtime } from '../src/ports/runtime.ts';
import { connected, shellOperator } from './connected.ts';
import { type Output, print } from './output.ts';
import { showProgress } from './progress.ts';

export function poll(options: Output & { since?: string }): Promise<void> {
  return connected(async (ctx) => {
    const { seen, calls, since } = await (options.since ? backfill(ctx, options.since) : pollOnce(ctx));
    const text = `Read ${seen} orders changed since ${since.toISOString()}, in ${calls === 1 ? 'one call' : `${calls} calls`}. The workers take them from here.`;
    print(options, { orders: seen, pages: calls, since }, text);
  });
}

async function backfill(ctx: Runtime, date: string): Promise<Poll> {
  const since = parseInput(instant(ctx.settings.calendar.zone), date, '--since');
  if (since > ctx.now()) throw new Error('--since is in the future');
  requireApi(ctx);
  await transact(ctx, async (tx) => {
    await retryPollsNow(tx);
    await recordDeed(tx, { entity: 'poll', action: 'backfill', subject: date, operator: shellOperator() });
  });
  return follow(ctx, await transact(ctx, (tx) => beginBackfill(tx, since)), FAILING);
}

/** A poll that was already under way is finished first, and then a fresh one is made. */
async function pollOnce(ctx: Runtime): Promise<Poll> {
  const earlier = await lastPoll(ctx.db, 'begun');
  await pollNow(ctx, { operator: shellOperator(), reason: '' });
  if (earlier) await follow(ctx, earlier, 1);
  await keepPolling(ctx);
  return follow(ctx, (await lastPoll(ctx.db, 'begun')) as Poll, 1);
}

/** Reads pages to the end, in turn with any worker that does, so the command needs none. */
async function follow(ctx: Runtime, begun: Poll, failuresAllowed: number): Promise<Poll> {
  if (begun.finishedAt) return begun;
  const progress = showProgress();
  try {
    for (;;) {
      await readNextPage(ctx, requireApi(ctx), begun.id).catch((error: unknown) => {
        if (!(error instanceof Stuck)) throw error;
      });
      const current = await findPoll(ctx.db, begun.id);
      if (!current) throw new Error('Another backfill has replaced this one');
      const until = current.finishedAt ? undefined : await postponedUntil(ctx, current);
      if (current.total || (until && current.failures === 0))
        progress.update(current.seen, current.total || 1, describe(ctx, current, until));
      if (current.finishedAt) return current;

      const failedAgain = current.calls > begun.calls || current.failures > begun.failures;
      if (current.failures >= failuresAllowed && (failedAgain || until)) {
        throw new Error(
          `${inEnglish(current.lastError ?? '')}. The poll stays at page ${current.page}, and the workers go on from there`,
        );
      }
      if (!isDue(current.dueAt, ctx.now())) await sleep(200);
    }
  } finally {
    progress.stop();
  }
}

function describe(ctx: Runtime, current: Poll, waitsUntil: Date | undefined): string {
  const { settings, now } = ctx;
  const pace = { budget: settings.pied.budget, pageSize: requireApi(ctx).pageSize };
  const left = current.finishedAt ? undefined : estimateLeft(current, pace, waitsUntil !== undefined, now());
  const { duration, time } = languageOf(settings);
  return [
    current.total && `${current.seen}/${current.total} orders`,
    left !== undefined && `${left < MINUTE ? 'under a minute' : `about ${duration(left)}`} left`,
    waitsUntil && `waiting for PIED's budget until ${time(waitsUntil)}`,
  ]
    .filter(Boolean)
    .join(', ');
}
