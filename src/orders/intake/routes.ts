import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { transact } from '../../platform/db/transaction.ts';
import { recordHistory } from '../../platform/history/history.ts';
import { Problem } from '../../platform/http/problem.ts';
import { type Action, optionalReasonBody, type Route, route } from '../../platform/http/route.ts';
import { inBoth, type Language, type Text } from '../../platform/language.ts';
import { SECOND } from '../../platform/time.ts';
import type { OrderApi } from '../../ports/order-source.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { requestPoll } from '../../work/scheduled-tasks.ts';
import { readStandstills } from '../../work/standstills.ts';
import { type PollStanding, pollWords, readPollStanding } from './poll-standing.ts';
import { lastPoll, retryPollsNow } from './poll-store.ts';

export function requireApi({ systems, settings }: Runtime): OrderApi {
  const { api } = systems.orderSource;
  if (api) return api;
  throw new Problem(
    409,
    'not-configured',
    inBoth(settings, (language) => pollWords(language, { is: 'off' })),
  );
}

/** The request is kept in Postgres, so a poll that cannot run now begins as soon as it can. */
async function askForPoll(ctx: Runtime, { operator, reason }: Action): Promise<void> {
  requireApi(ctx);
  await transact(ctx, async (tx) => {
    await requestPoll(tx);
    await retryPollsNow(tx);
    await recordHistory(tx, 'poll', [
      { subject: 'poll', from: null, to: 'requested', cause: 'operator', operator, detail: reason },
    ]);
  });
}

// An ordinary poll is one page, and is over well within this.
const OUTCOME_WAIT = 3 * SECOND;

/** Asks for a poll and waits a little for it. Gives how things stand, unless the poll is complete. */
export async function pollNow(ctx: Runtime, action: Action): Promise<Text | undefined> {
  const [askedAt, before] = [ctx.now(), await lastPoll(ctx.db, 'begun')];
  await askForPoll(ctx, action);
  const standstills = await readStandstills(ctx);
  const giveUpAt = performance.now() + OUTCOME_WAIT;
  for (;;) {
    const complete = await lastPoll(ctx.db, 'complete');
    if (complete && complete.id !== before?.id && complete.startedAt >= askedAt) return undefined;
    const standing = await readPollStanding(ctx, standstills);
    const hasFailedAgain =
      standing.is === 'failing' &&
      (standing.poll.id !== before?.id || standing.poll.failures > before.failures);
    const isSettled = hasFailedAgain || standing.is === 'stopped' || standing.is === 'postponed';
    if (isSettled || performance.now() > giveUpAt)
      return inBoth(ctx.settings, (language) => notYet(language, standing));
    await sleep(100);
  }
}

function notYet(language: Language, standing: PollStanding): string {
  const kept = language.say(
    'Your request is kept, but the poll is not complete.',
    'Seu pedido de consulta foi guardado, mas ela não terminou.',
  );
  return `${kept} ${pollWords(language, standing)}`.trim();
}

export const pollRoute: Route<Runtime> = route({
  method: 'post',
  path: '/v1/poll',
  caller: 'operator',
  role: 'orders',
  summary: 'Poll PIED now',
  body: optionalReasonBody,
  status: 202,
  response: z.object({ requested: z.boolean() }),
  refuses: { 409: ['not-configured'] },
  async handle(ctx: Runtime, { body, caller }) {
    await askForPoll(ctx, { operator: caller, reason: body.reason });
    return { json: { requested: true } };
  },
});
