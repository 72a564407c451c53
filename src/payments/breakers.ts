import type { BreakerSpec } from '../calls/breaker-store.ts';
import type { Call } from '../calls/call.ts';
import type { Engine } from '../calls/engine.ts';
import type { Clue } from '../calls/inquiry.ts';
import type { Settings } from '../platform/config/settings.ts';
import type { ShownSale } from '../ports/acquirer.ts';
import { clueOfCapture } from './captures/inquiry.ts';
import type { Payment } from './payment.ts';
import { clueOfVoid } from './refunds/proof.ts';
import { currentRefunds } from './refunds/refund.ts';

/** Each kind of call has a breaker of its own, so that trouble with captures or refunds never slows sales. */
export function breakerOf(name: 'sales' | 'captures' | 'voids', { timings }: Settings): BreakerSpec {
  return { name, slowing: { probe: timings[name].probe, trustFor: timings.sales.grace, canAsk: true } };
}

/** A question about a payment also asks about its capture and its voids. This tells their breakers whether each has worked. */
export async function tellBreakers(
  engine: Engine<Payment>,
  payment: Payment,
  shown: readonly ShownSale[],
): Promise<void> {
  async function tell(name: 'captures' | 'voids', { state, id, endedAt }: Call, kind: Clue): Promise<void> {
    if (state === 'asking' && id && endedAt && kind !== 'no-answer')
      await engine.breaker(breakerOf(name, engine.settings)).note({ kind, callEndedAt: endedAt });
  }
  await tell('captures', payment.captureCall, clueOfCapture(payment, shown));
  for (const refund of currentRefunds(payment))
    await tell('voids', refund.call, clueOfVoid(payment, refund, shown));
}
