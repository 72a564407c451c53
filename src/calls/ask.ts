import { plus } from '../platform/time.ts';
import type { Limit, SafeCall } from '../ports/call.ts';
import type { BreakerSpec } from './breaker-store.ts';
import { checkControl } from './control.ts';
import { type Engine, safeCall } from './engine.ts';
import type { Finding, Inquiry, InquiryRules, Question } from './inquiry.ts';

/** How to ask one outside system about one call. */
export interface Asking<Answer> {
  limit: Limit;
  inquiry: Inquiry;
  rules: InquiryRules;
  /** The breaker of the call, while the answer can still tell whether that call worked. */
  breaker: BreakerSpec | undefined;
  /** Left out where "not found" would settle nothing. A control is no older than `maxAge`. */
  control: { isFound: (call: SafeCall, key: string) => Promise<boolean>; maxAge?: number } | undefined;
  question: (call: SafeCall) => Promise<Answer>;
  findingOf: (answer: Answer) => Finding;
}

/** Puts one question, after a control if one is needed. `conclude` then says what follows from it. */
export async function ask<Row, Answer>(
  engine: Engine<Row>,
  asking: Asking<Answer>,
): Promise<Question & { answer: Answer }> {
  const { limit, inquiry, rules, breaker, control: controls } = asking;
  const call = safeCall(engine, limit);
  const source = controls && {
    system: limit.name,
    isFound: (key: string) => controls.isFound(call, key),
    async newestWrittenBy(time: Date) {
      const record = await engine.rows.newestWrittenBy(time);
      const isTooOld = record && controls.maxAge && plus(record.writtenAt, controls.maxAge) < time;
      return isTooOld ? undefined : record;
    },
  };
  const control = source
    ? await checkControl(engine.controls, source, inquiry, rules, engine.now())
    : 'not-found';

  const askedAt = engine.now();
  const answer = await asking.question(call);
  const finding = asking.findingOf(answer);
  if (breaker && finding !== 'no-answer')
    await engine.breaker(breaker).note({ kind: finding, callEndedAt: inquiry.callEndedAt });
  return { inquiry, askedAt, control, finding, answer };
}
