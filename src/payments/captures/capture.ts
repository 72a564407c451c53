import { sql } from 'kysely';
import type { BreakerNews } from '../../calls/breaker.ts';
import { roomUnder } from '../../calls/breaker-store.ts';
import { mayBeMade } from '../../calls/call.ts';
import { type Engine, openEngine } from '../../calls/engine.ts';
import { callOnce } from '../../calls/once.ts';
import { Stuck } from '../../platform/stuck.ts';
import type { Acquirer, CaptureAnswer } from '../../ports/acquirer.ts';
import { work } from '../../work/work.ts';
import { requireAcquirer } from '../accept.ts';
import { breakerOf } from '../breakers.ts';
import { CAPTURE, hasAcquirer } from '../jobs.ts';
import type { Payment } from '../payment.ts';
import { paymentStore } from '../store.ts';
import { keptAuthorization } from './authorization.ts';
import { afterCapture, afterLateCapture, beginCapture } from './outcomes.ts';

export const capturing = work({
  ...CAPTURE,
  isOn: hasAcquirer,
  rows: sql`select subject as id, due_at from calls where kind = 'capture' and state = 'due'`,
  room: (ctx) => roomUnder(ctx, 'captures'),
  run: (ctx, { id }) => capturePayment(openEngine(ctx, paymentStore(ctx)), requireAcquirer(ctx), id),
});

/** Captures a payment's authorization if that is due. After an unclear answer, only a query can make another capture due. */
export async function capturePayment(engine: Engine<Payment>, acquirer: Acquirer, id: string): Promise<void> {
  const breaker = breakerOf('captures', engine.settings);
  const seen = await engine.rows.find(id, engine.breaker(breaker).mayCall());
  const authorization = seen && keptAuthorization(seen);
  if (!seen || !authorization || !mayBeMade(seen.captureCall, engine.now())) return;
  const { captures } = acquirer;
  if (!captures)
    throw new Stuck(`Payment ${id} cannot be captured, since ${acquirer.name} has no later capture`);

  const part = seen.captureCents === authorization.amountCents ? undefined : (seen.captureCents as number);
  await callOnce<Payment, CaptureAnswer>(engine, seen, {
    system: acquirer.id,
    limit: captures.limit,
    breaker,
    callOf: ({ captureCall }) => captureCall,
    claim: (payment, lease, moment) => beginCapture(payment, seen, lease, moment),
    request: () => captures.request(authorization.id, part),
    read: captures.read,
    newsOf,
    record: afterCapture,
    recordLate: (payment, answer, _, moment) => afterLateCapture(payment, answer, moment),
  });
}

function newsOf({ kind, isAnswered, words }: CaptureAnswer): BreakerNews {
  if (kind === 'turned-away') return { kind: 'useless', words };
  return kind === 'never-left' || (kind === 'unknown' && !isAnswered)
    ? { kind, words }
    : { kind: 'answered' };
}
