import { isAbandoned } from '../../calls/attempt.ts';
import type { BreakerNews } from '../../calls/breaker.ts';
import type { BreakerSpec } from '../../calls/breaker-store.ts';
import { type Engine, safeCall } from '../../calls/engine.ts';
import { callOnce } from '../../calls/once.ts';
import { alarmOf } from '../../cases/alarm.ts';
import type { Settings } from '../../platform/config/settings.ts';
import { isIn } from '../../platform/rows/states.ts';
import type { Rule } from '../../platform/rows/writer.ts';
import { Stuck } from '../../platform/stuck.ts';
import { isDue } from '../../platform/time.ts';
import type { Erp, Insertion } from '../../ports/erp.ts';
import { afterLook } from '../doubt.ts';
import type { Facts } from '../merge.ts';
import type { Order } from '../order.ts';
import { erpOrderOf, type ReadOriginal } from './erp-order.ts';
import { askErp, type CheckedLookup, changeAfter, checkedLookup } from './lookup.ts';
import {
  afterFailedTry,
  afterFound,
  afterInsert,
  afterLateInsert,
  afterQuestion,
  attemptOf,
  beginInsert,
  ifStillAs,
  inquiryOf,
  inquiryRules,
  rejectUnsent,
  withoutQuestion,
} from './outcomes.ts';
import { afterReadBack, readBackOf, readBackRules } from './read-back.ts';

// An order's way to the ERP, from top to bottom: look, insert once, ask if the answer is lost, and read
// it back. What each step does to the order is in outcomes.ts and read-back.ts.

function insertBreaker({ timings: { inserts }, has }: Settings): BreakerSpec {
  return {
    name: 'inserts',
    alarm: alarmOf({ kind: 'erp-unreachable', subject: 'erp' }),
    slowing: { probe: inserts.probe, trustFor: inserts.grace, canAsk: has.lookup },
  };
}

/** Sends one order if it is due. Running it again, at any time and on any worker, sends nothing more. */
export async function dispatchOrder(
  engine: Engine<Order>,
  erp: Erp,
  code: string,
  readOriginal: ReadOriginal,
): Promise<void> {
  const seen = await engine.rows.find(code, engine.breaker(insertBreaker(engine.settings)).mayCall());
  if (seen?.state === 'rejected') failIfStuck(seen);
  if (!seen?.facts || seen.state !== 'queued' || !isDue(seen.dueAt, engine.now())) return;

  const order =
    (await lookFirst(engine, erp, seen)) ?? (await insert(engine, erp, seen, seen.facts, readOriginal));
  if (order) failIfStuck(order);
}

/** Staff type orders in during an outage. Gives the order as it then stands, or nothing if it may be sent. */
async function lookFirst(engine: Engine<Order>, erp: Erp, seen: Order): Promise<Order | undefined> {
  if (!erp.lookUp) return undefined;
  const lookup = await checkedLookup(engine, erp.lookUp, safeCall(engine, erp.limit), seen.code);
  switch (lookup.kind) {
    case 'not-found':
      return undefined;
    case 'found':
      return changeAfter(engine, lookup, seen, (order, moment) => afterFound(order, lookup, moment));
    case 'untrusted':
      // Such a lookup is as good as none, and with none an operator's word sends an order.
      return seen.enqueuedByOperator ? undefined : tryLater(engine, seen, lookup.words, false);
    case 'no-answer':
      return tryLater(engine, seen, lookup.words, true);
  }
}

async function tryLater(
  engine: Engine<Order>,
  seen: Order,
  words: string,
  isUnanswered: boolean,
): Promise<Order> {
  // Only an order's first failure counts against the ERP, since the fault may be the order's own.
  if (isUnanswered && seen.attempts === 0)
    await engine.breaker(insertBreaker(engine.settings)).note({ kind: 'unknown', words });
  return engine.rows.change(seen, (order, moment) => afterFailedTry(order, words, moment));
}

async function insert(
  engine: Engine<Order>,
  erp: Erp,
  seen: Order,
  facts: Facts,
  readOriginal: ReadOriginal,
): Promise<Order | undefined> {
  const erpOrder = erpOrderOf(seen, facts, await readOriginal(facts));
  const prepared = await erp.prepare(safeCall(engine, erp.limit), erpOrder, { preview: false });
  if (prepared.kind === 'failed') return tryLater(engine, seen, prepared.words, prepared.isUnanswered);
  if (prepared.kind === 'rejected') {
    return engine.rows.change(seen, (order, moment) =>
      ifStillAs(seen, order, moment, (same) => rejectUnsent(same, facts, prepared)),
    );
  }

  const made = await callOnce<Order, Insertion>(engine, seen, {
    limit: erp.limit,
    breaker: insertBreaker(engine.settings),
    about: { kind: 'insert', subject: seen.code },
    attemptOf,
    claim: (order, lease, moment) =>
      ifStillAs(seen, order, moment, (same) => beginInsert(same, facts, prepared.shown.body, lease, moment)),
    request: prepared.request,
    read: erp.readInsert,
    newsOf: (insertion) => newsOf(insertion, seen),
    record: afterInsert,
    recordLate: afterLateInsert,
  });
  return made?.row;
}

function newsOf(insertion: Insertion, { rounds }: Order): BreakerNews | undefined {
  const { kind, words } = insertion;
  if (kind === 'never-left') return { kind, words };
  // An order that fails again and again says nothing more about the ERP as a whole.
  if (kind === 'unknown') return rounds === 0 ? { kind, words } : undefined;
  return { kind: 'answered', waitMs: insertion.kind === 'turned-away' ? insertion.waitMs : undefined };
}

/** Puts the question that is due: about an insert with no known outcome, a delivery, or an order in doubt. It never sends. */
export async function askAboutOrder(
  engine: Engine<Order>,
  erp: Erp | undefined,
  code: string,
): Promise<void> {
  const seen = await engine.rows.find(code);
  if (!seen) return;
  if (isDue(seen.readBackDueAt, engine.now())) await readBack(engine, erp, seen);
  else if (isDue(seen.doubtDueAt, engine.now())) await lookForDoubted(engine, erp, seen);
  else if (isIn(seen, 'sending', 'ambiguous', 'escalated') && isDue(seen.dueAt, engine.now()))
    await inquire(engine, erp, seen);
}

async function inquire(engine: Engine<Order>, erp: Erp | undefined, seen: Order): Promise<void> {
  const question =
    !isAbandoned(attemptOf(seen), engine.now()) &&
    (await askErp(engine, erp, {
      code: seen.code,
      inquiry: inquiryOf(seen),
      rules: inquiryRules(engine.settings),
      breaker: insertBreaker(engine.settings),
      isWithPerson: seen.state !== 'ambiguous',
    }));
  const order = await (question
    ? changeAfter(engine, question.answer, seen, (current, moment) =>
        afterQuestion(current, question, moment),
      )
    : engine.rows.change(seen, withoutQuestion));
  if (order.steps.some(({ to }) => to === 'escalated')) failIfStuck(order);
}

async function readBack(engine: Engine<Order>, erp: Erp | undefined, seen: Order): Promise<void> {
  const question = await askErp(engine, erp, {
    code: seen.code,
    inquiry: readBackOf(seen),
    rules: readBackRules(engine.settings),
    isWithPerson: seen.missingSince !== null,
  });
  const rule: Rule<Order> = (order, moment) => afterReadBack(order, question, moment);
  await (question ? changeAfter(engine, question.answer, seen, rule) : engine.rows.change(seen, rule));
}

async function lookForDoubted(engine: Engine<Order>, erp: Erp | undefined, seen: Order): Promise<void> {
  const lookup: CheckedLookup = erp?.lookUp
    ? await checkedLookup(engine, erp.lookUp, safeCall(engine, erp.limit), seen.code)
    : { kind: 'not-found' };
  await changeAfter(engine, lookup, seen, (order, moment) => afterLook(order, lookup, moment));
}

function failIfStuck({ code, state, lastAnswer, attempts }: Order): void {
  const reasons: Partial<Record<Order['state'], string | false>> = {
    rejected: 'was rejected',
    escalated: 'may or may not be in the ERP, and a person must look',
    queued: attempts > 0 && 'was not sent, and will be tried again',
  };
  const reason = reasons[state];
  if (reason) throw new Stuck(`Order ${code} ${reason}${lastAnswer ? `: ${lastAnswer}` : ''}`);
}
