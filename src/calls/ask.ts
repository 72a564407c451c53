import { plus } from '../platform/time.ts';
import type { Limit, SafeCall } from '../ports/call.ts';
import type { BreakerSpec } from './breaker-store.ts';
import type { Call } from './call.ts';
import { checkControl } from './control.ts';
import type { Engine } from './engine.ts';
import { safeCall } from './engine.ts';
import type { Clue, Question, Terms } from './inquiry.ts';

/** How to ask one outside system about one call. */
export interface Asking<Answer> {
  system: string;
  limit: Limit;
  call: Call;
  terms: Terms;
  /** The breaker of the call, while the answer can still tell whether that call worked. */
  breaker: BreakerSpec | undefined;
  /** Looks up a control, which is no older than `maxAge`. */
  control: { isFound: (call: SafeCall, key: string) => Promise<boolean>; maxAge?: number };
  question: (call: SafeCall) => Promise<Answer>;
  clueOf: (answer: Answer) => Clue;
}

/** Puts one question, after a control if one is needed. `conclude` then says what follows from it. */
export async function ask<Row, Answer>(
  engine: Engine<Row>,
  asking: Asking<Answer>,
): Promise<Question & { answer: Answer }> {
  const { system, limit, call, terms, breaker } = asking;
  const { isFound, maxAge } = asking.control;
  const send = safeCall(engine, limit);
  const source = {
    system: limit.name,
    isFound: (key: string) => isFound(send, key),
    async newestWrittenBy(time: Date) {
      const record = await engine.rows.newestWrittenBy(time);
      return record && maxAge && plus(record.writtenAt, maxAge) < time ? undefined : record;
    },
  };
  // A system that never got the call cannot show that it had no effect.
  const absence = (call.system ?? system) === system && terms.absence;
  const control = absence
    ? await checkControl(engine.controls, source, call, absence, engine.now())
    : 'not-checked';
  const askedAt = engine.now();
  const answer = await asking.question(send);
  const clue = asking.clueOf(answer);
  if (breaker && call.endedAt && clue !== 'no-answer')
    await engine.breaker(breaker).note({ kind: clue, callEndedAt: call.endedAt });
  return { call, askedAt, control, clue, answer };
}
