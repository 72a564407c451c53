import { type Lookup, lookUpOrder } from '../adapters/erp/client.ts';
import { checkControl } from '../core/control.ts';
import { type Control, type Inquiry, nextAskAt, provesAbsence } from '../core/inquiry.ts';
import { isIn } from '../core/states.ts';
import type { Context } from '../platform/context.ts';
import { Stuck } from '../platform/stuck.ts';
import { earliest, isDue, plus } from '../platform/time.ts';
import { type Moment, transact } from '../platform/transaction.ts';
import { move, type Order, type StoredOrder } from './order.ts';
import { afterFound, becomeAmbiguous, escalate, nextLookAt } from './outcomes.ts';
import { findOrder, newestInsertedBy } from './queries.ts';
import { changeOrder } from './store.ts';

// Twice the longest wait for a verdict: 30 minutes by default.
const GRACES_TO_ESCALATE = 6;

interface Question {
  lookup: Lookup;
  control: Control;
  askedAt: Date;
}

/** Takes the next step for an order whose insert has no known outcome. It never sends. */
export async function inquireOrder(ctx: Context, code: string): Promise<void> {
  const seen = await findOrder(ctx.db, code);
  if (!seen || !isIn(seen, 'sending', 'ambiguous', 'escalated') || !isDue(seen.dueAt, ctx.now())) return;
  const { lookupUrl } = ctx.settings.erp;
  const question = lookupUrl && seen.state !== 'sending' ? await ask(ctx, lookupUrl, seen) : undefined;

  const order = await transact(ctx, (tx) =>
    changeOrder(tx, code, (current) => {
      if (question?.lookup.kind === 'found') return afterFound(current, tx);
      // Another worker that got here first has moved the due time on, and its miss is not counted twice.
      if (current.state !== seen.state || current.dueAt?.getTime() !== seen.dueAt?.getTime()) return current;
      if (current.state === 'sending') return becomeAmbiguous(current, 'worker-lost', tx);
      if (current.state === 'escalated') return { ...current, dueAt: nextLookAt(current, tx) };
      return question ? afterQuestion(current, question, tx) : escalate(current, tx);
    }),
  );
  if (order.steps.some(({ to }) => to === 'escalated')) {
    throw new Stuck(`Order ${code} may or may not be in the ERP, and a person must look`);
  }
}

async function ask(ctx: Context, lookupUrl: string, order: StoredOrder): Promise<Question> {
  const controls = {
    system: 'erp',
    newestWrittenBy: (time: Date) => newestInsertedBy(ctx.db, time),
    isFound: async (code: string) => (await lookUpOrder(ctx, lookupUrl, code)).kind === 'found',
  };
  const control =
    order.state === 'ambiguous' ? await checkControl(ctx, controls, inquiryOf(order)) : 'not-found';
  const askedAt = ctx.now();
  return { control, askedAt, lookup: await lookUpOrder(ctx, lookupUrl, order.code) };
}

function afterQuestion(order: Order, { lookup, control, askedAt }: Question, moment: Moment): Order {
  const { settings, now } = moment;
  const missed = lookup.kind === 'not-found';
  const asked = { ...order, asks: order.asks + 1, misses: order.misses + Number(missed) };
  const inquiry = inquiryOf(asked);
  // A second insert cannot be undone, so without a control a person decides.
  const rules = { grace: settings.grace, trustsWithoutControl: false };
  if (missed && provesAbsence(inquiry, control, rules, askedAt))
    return move(asked, 'queued', { cause: 'not-found' });

  const escalateAt = plus(inquiry.callEndedAt, GRACES_TO_ESCALATE * settings.grace);
  if (now >= escalateAt) return escalate(asked, moment);
  return { ...asked, dueAt: earliest(nextAskAt(inquiry, settings.grace, now), escalateAt) };
}

function inquiryOf({ callEndedAt, asks, misses }: StoredOrder): Inquiry {
  return { callEndedAt: callEndedAt as Date, asks, misses };
}
