import { randomInt } from 'node:crypto';
import { ask } from '../../calls/ask.ts';
import type { BreakerSpec } from '../../calls/breaker-store.ts';
import type { Engine } from '../../calls/engine.ts';
import type { Clue, Question } from '../../calls/inquiry.ts';
import type { Message } from '../../platform/message.ts';
import type { Rule } from '../../platform/rows/writer.ts';
import type { SafeCall } from '../../ports/call.ts';
import type { Erp, Lookup } from '../../ports/erp.ts';
import { ORDER } from '../messages.ts';
import type { Order } from '../order.ts';
import { termsOf } from './terms.ts';

// "Found" needs a control too. A lookup that answers 200 with an empty list finds every order, so an
// order counts as found only if a code that cannot exist is then not found.

export type CheckedLookup = Lookup | { kind: 'untrusted'; words: Message };

export type OrderQuestion = Question & { answer: CheckedLookup };

type LookUp = NonNullable<Erp['lookUp']>;

const TRUST: BreakerSpec = { name: 'lookups' };

/** Shaped like PIED's codes, which begin with the year. It is new each time, since an ERP may refuse a repeat. */
export function impossibleCode(): string {
  return String(randomInt(990_000_000, 1e9));
}

export async function checkedLookup(
  engine: Engine<Order>,
  lookUp: LookUp,
  call: SafeCall,
  code: string,
): Promise<CheckedLookup> {
  const lookup = await lookUp(call, code);
  if (lookup.kind !== 'found') return lookup;

  const control = impossibleCode();
  const checked = await lookUp(call, control);
  if (checked.kind === 'not-found') return lookup;
  if (checked.kind === 'no-answer')
    return { kind: 'no-answer', words: ORDER.controlUnanswered({ problem: checked.words }) };
  const words = ORDER.findsAnything({ code: control });
  await engine.breaker(TRUST).note({ kind: 'useless', words });
  return { kind: 'untrusted', words };
}

/**
 * Applies what follows from a lookup. One that passes its control while `lookup-untrusted` is open only
 * closes that case: it may have been mended between the two calls, so the order is looked up afresh.
 */
export async function changeAfter(
  engine: Engine<Order>,
  lookup: CheckedLookup,
  seen: Order,
  rule: Rule<Order>,
): Promise<Order> {
  if (lookup.kind !== 'found') return engine.rows.change(seen, rule);
  const trust = engine.breaker(TRUST);
  const order = await engine.rows.changeIf(trust.isHealthy(), seen, rule);
  if (!order) await trust.note({ kind: 'answered' });
  return order ?? seen;
}

const CLUES: Record<CheckedLookup['kind'], Clue> = {
  found: 'found',
  'not-found': 'missed',
  'no-answer': 'no-answer',
  untrusted: 'no-answer',
};

export function askErp(
  engine: Engine<Order>,
  { id, limit }: Erp,
  lookUp: LookUp,
  order: Order,
  breaker: BreakerSpec | undefined,
): Promise<OrderQuestion> {
  return ask(engine, {
    system: id,
    limit,
    call: order.call,
    terms: termsOf(order, engine.settings),
    breaker,
    control: { isFound: async (call, known) => (await lookUp(call, known)).kind === 'found' },
    question: (call) => checkedLookup(engine, lookUp, call, order.code),
    clueOf: ({ kind }) => CLUES[kind],
  });
}
