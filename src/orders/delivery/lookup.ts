import { randomInt } from 'node:crypto';
import { ask } from '../../calls/ask.ts';
import type { BreakerSpec } from '../../calls/breaker-store.ts';
import type { Engine } from '../../calls/engine.ts';
import type { Finding, Inquiry, InquiryRules, Question } from '../../calls/inquiry.ts';
import { alarmOf } from '../../cases/alarm.ts';
import { ERP } from '../../platform/messages/orders.ts';
import type { Rule } from '../../platform/rows/writer.ts';
import type { SafeCall } from '../../ports/call.ts';
import type { Erp, Lookup } from '../../ports/erp.ts';
import type { Order } from '../order.ts';

// "Found" needs a control too. A lookup that answers 200 with an empty list finds every order, so an
// order counts as found only if a code that cannot exist is then not found.

export type CheckedLookup = Lookup | { kind: 'untrusted'; words: string };

export type OrderQuestion = Question & { answer: CheckedLookup };

type LookUp = NonNullable<Erp['lookUp']>;

const TRUST: BreakerSpec = { name: 'lookups', alarm: alarmOf({ kind: 'lookup-untrusted', subject: 'erp' }) };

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
    return { kind: 'no-answer', words: ERP.controlUnanswered({ problem: checked.words }) };
  const words = ERP.findsAnything({ code: control });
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

const FINDINGS: Record<CheckedLookup['kind'], Finding> = {
  found: 'found',
  'not-found': 'missed',
  'no-answer': 'no-answer',
  untrusted: 'no-answer',
};

interface About {
  code: string;
  inquiry: Inquiry;
  rules: InquiryRules;
  breaker?: BreakerSpec;
  /** Once an order is a person's to decide on, its misses settle nothing and need no control. */
  isWithPerson: boolean;
}

/** Gives nothing where there is no lookup. */
export async function askErp(
  engine: Engine<Order>,
  erp: Erp | undefined,
  { code, inquiry, rules, breaker, isWithPerson }: About,
): Promise<OrderQuestion | undefined> {
  if (!erp?.lookUp) return undefined;
  const { limit, lookUp } = erp;
  return ask(engine, {
    limit,
    inquiry,
    rules,
    breaker,
    control: isWithPerson
      ? undefined
      : { isFound: async (call, known) => (await lookUp(call, known)).kind === 'found' },
    question: (call) => checkedLookup(engine, lookUp, call, code),
    findingOf: ({ kind }) => FINDINGS[kind],
  });
}
