import { breakerStore, readFlow } from '../calls/breaker-store.ts';
import { timesMade } from '../calls/call.ts';
import { type CaseKind, EXAMPLE_TIME } from '../cases/kind.ts';
import type { Lateness, Monitor } from '../cases/monitor.ts';
import { ifLate } from '../cases/monitor.ts';
import { lastAnswer } from '../cases/words.ts';
import { togetherOrApart } from '../platform/batches.ts';
import { nextStep } from '../platform/context.ts';
import { transact, untilCaughtUp } from '../platform/db/transaction.ts';
import { messageOf } from '../platform/failure.ts';
import { plus, SECOND } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';
import { periodic, tickNudge } from '../work/periodic.ts';
import { planTask, readTask } from '../work/scheduled-tasks.ts';
import { EXAMPLE_ID } from './cases/shared.ts';
import { PAYMENT } from './messages.ts';
import { type StoredPayment, subjectOf } from './payment.ts';
import { changePayments, lockPayments } from './store.ts';

export const DEADLINE_STUCK: CaseKind<Lateness> = {
  name: 'deadline-stuck',
  gravity: 'grave',
  audience: 'payments',
  words: (language, _, { since, answer }) => ({
    title: language.say(
      "A payment's deadline cannot be applied",
      'O prazo de um pagamento não pôde ser aplicado',
    ),
    happened:
      language.say(
        `A payment was due to move on at ${language.time(since)}, and could not be changed. Its customer may still be waiting. Other payments are not held up.`,
        `Um pagamento deveria ter avançado em ${language.time(since)}, e não pôde ser alterado. O cliente pode estar esperando. Os outros pagamentos seguem normalmente.`,
      ) + lastAnswer(language, answer),
    toDo: language.say(
      "If it is locked, end the Postgres session that holds it. Otherwise give the scheduler's log to a developer.",
      'Se ele estiver bloqueado, encerre a sessão do Postgres que o segura. Se não, leve o log do scheduler a um desenvolvedor.',
    ),
    page: '/payments',
  }),
  subjectInPortuguese: () => 'pagamentos',
  runbook: {
    section: 'payments',
    english: {
      means: "The payment's row is locked, or its update fails",
      toDo: "End the Postgres session that holds the lock, or give the scheduler's log to a developer",
      closes: 'by itself',
    },
    portuguese: [
      'O prazo de um pagamento venceu há um minuto, e o Vigia não consegue atualizá-lo. O cliente pode estar esperando. Os outros pagamentos seguem normalmente.',
      '**Equipe técnica:** se o registro estiver bloqueado, encerre a sessão do Postgres que o segura. Se não, leve o log do `scheduler` a um desenvolvedor. O caso fecha sozinho.',
    ],
  },
  examples: {
    subject: 'payments',
    details: [{ since: EXAMPLE_TIME, answer: PAYMENT.stuck({ id: EXAMPLE_ID, problem: PAYMENT.locked() }) }],
  },
};

const BATCH = 200;

// Longer than any ordinary change holds a row, and short beside a deadline.
const LOCK_WAIT = SECOND / 4;

export const keepingDeadlines = periodic('deadline', ({ timings }) => timings.sweep.interval, keepDeadlines);

interface Due extends Pick<StoredPayment, 'id' | 'purchaseId' | 'traceparent'> {
  reviewAt: Date;
}

/**
 * Applies the deadline, and all else that time alone does. It runs again at the next such moment, not a
 * tick later. A payment that is locked, or whose rule fails, is passed over and holds up no other.
 */
export async function keepDeadlines(ctx: Runtime): Promise<void> {
  const passedOver: Due[] = [];
  const failures = new Map<string, unknown>();
  for (let isFull = true; isFull; ) {
    const next = await nextDue(ctx, passedOver);
    const due = next.filter(({ reviewAt }) => reviewAt <= ctx.now());
    // A replay of the journal keeps payments locked, and is no stuck session.
    if (due.length > 0) await untilCaughtUp(ctx);
    const done = new Set<string>();
    const failed = await togetherOrApart(due, async (some) => {
      for (const id of await passTimeFor(ctx, some, true)) done.add(id);
    });
    for (const { item, error: err } of failed) {
      failures.set(item.id, err);
      ctx.log.error({ ...subjectOf(item), err }, 'could not apply a deadline');
    }
    passedOver.push(...due.filter(({ id }) => !done.has(id)));
    isFull = due.length === BATCH;
    const upcoming = next[due.length];
    if (upcoming) ctx.nudge([tickNudge('deadline', nextStep(ctx, upcoming.reviewAt))]);
  }

  // Most locks last a moment, so once the others are done these get one short wait.
  const locked = passedOver.filter(({ id }) => !failures.has(id)).slice(0, BATCH);
  const freed = locked.length > 0 ? await passTimeFor(ctx, locked, false).catch((): string[] => []) : [];
  const stuck = passedOver.find(({ id }) => !freed.includes(id));
  const problem = stuck && failures.has(stuck.id) ? messageOf(failures.get(stuck.id)) : PAYMENT.locked();
  await planTask(
    ctx.db,
    'deadline',
    stuck?.reviewAt ?? null,
    stuck && PAYMENT.stuck({ id: stuck.id, problem }),
  );
}

/** Goes by what the last run had to pass over, since a deadline may also be overdue because none has run. */
export const deadlineMonitor: Monitor<Lateness> = {
  kind: DEADLINE_STUCK,
  async see(ctx) {
    const task = await readTask(ctx.db, 'deadline');
    const { deadlineStuckAfter } = ctx.settings.timings.sales;
    return ifLate(ctx, 'payments', { since: task?.dueAt, answer: task?.problem }, deadlineStuckAfter);
  },
};

function nextDue({ db, settings, now }: Runtime, passedOver: readonly Due[]): Promise<Due[]> {
  return db
    .selectFrom('payments')
    .select(['id', 'purchaseId', 'traceparent', 'reviewAt'])
    .where('reviewAt', '<=', plus(now(), settings.timings.sweep.interval))
    .where((eb) => eb.not(eb('id', '=', eb.fn.any(eb.val(passedOver.map(({ id }) => id))))))
    .orderBy('reviewAt')
    .limit(BATCH)
    .$narrowType<{ reviewAt: Date }>()
    .execute();
}

/** Gives the ids of the payments that it reached. */
async function passTimeFor(ctx: Runtime, due: readonly Due[], skipLocked: boolean): Promise<string[]> {
  if (due.length === 0) return [];
  const payments = await transact(ctx, async (tx) => {
    const ids = due.map(({ id }) => id);
    const locked = await lockPayments(tx, ids, { skipLocked, lockWait: LOCK_WAIT });
    return changePayments(tx, locked, (payment) => payment);
  });
  if (payments.some(({ reason, call }) => reason === 'not-sent' && timesMade(call) === 0))
    await noteUntried(ctx).catch((err: unknown) => ctx.log.warn({ err }, 'could not update a breaker'));
  return payments.map(({ id }) => id);
}

/** A payment that no worker took is declined cleanly, which tells nobody. A hold or a slowed breaker has its own case. */
async function noteUntried(ctx: Runtime): Promise<void> {
  if ((await readFlow(ctx.db, 'sales', ctx.now())) === 'open')
    await breakerStore(ctx, { name: 'sales' }).note({ kind: 'useless', words: null });
}

/** Whether a deadline has been left for longer than the scheduler's own job would leave it. */
export async function isDeadlineOverdue({ db, settings, now }: Runtime): Promise<boolean> {
  const overdue = db
    .selectFrom('payments')
    .select('id')
    .where('reviewAt', '<', plus(now(), -2 * settings.timings.sweep.step));
  return (await overdue.limit(1).executeTakeFirst()) !== undefined;
}
