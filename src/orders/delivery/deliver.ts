import type { BreakerNews } from '../../calls/breaker.ts';
import type { BreakerSpec } from '../../calls/breaker-store.ts';
import { mayBeMade, questionDueAt } from '../../calls/call.ts';
import { type Engine, safeCall } from '../../calls/engine.ts';
import { callOnce } from '../../calls/once.ts';
import type { Settings } from '../../platform/config/settings.ts';
import type { Message } from '../../platform/message.ts';
import { inEnglish } from '../../platform/message.ts';
import { isIn } from '../../platform/rows/states.ts';
import { Stuck } from '../../platform/stuck.ts';
import { isDue } from '../../platform/time.ts';
import type { Erp, Insertion } from '../../ports/erp.ts';
import { withoutQuotes } from '../erased.ts';
import type { Facts } from '../merge.ts';
import { lastAnswerOf, type Order } from '../order.ts';
import { erpOrderOf, type ReadOriginal } from './erp-order.ts';
import { askErp, changeAfter, checkedLookup } from './lookup.ts';
import {
  afterFailedTry,
  afterFound,
  afterInsert,
  afterLateInsert,
  afterQuestion,
  beginInsert,
  ifStillAs,
  rejectUnsent,
  withoutQuestion,
} from './outcomes.ts';

// An order's way to the ERP, from top to bottom: look, insert once, ask if the answer is lost, and read
// it back. What each step does to the order is in outcomes.ts and read-back.ts.

function insertBreaker({ timings: { inserts }, has }: Settings): BreakerSpec {
  return {
    name: 'inserts',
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
  if (!seen?.facts || !mayBeMade(seen.call, engine.now())) return;

  const looked = await lookFirst(engine, erp, seen);
  const order = looked === 'send' ? await insert(engine, erp, seen, seen.facts, readOriginal) : looked;
  if (order) failIfStuck(order);
}

/** Staff type orders in during an outage. */
async function lookFirst(engine: Engine<Order>, erp: Erp, seen: Order): Promise<Order | 'send'> {
  if (!erp.lookUp) return 'send';
  const lookup = await checkedLookup(engine, erp.lookUp, safeCall(engine, erp.limit), seen.code);
  switch (lookup.kind) {
    case 'not-found':
      return 'send';
    case 'found':
      return changeAfter(engine, lookup, seen, (order, moment) => afterFound(order, lookup, moment));
    case 'untrusted':
      // Such a lookup is as good as none, and with none an operator's word sends an order.
      return seen.enqueuedByOperator ? 'send' : tryLater(engine, seen, lookup.words, false);
    case 'no-answer':
      return tryLater(engine, seen, lookup.words, true);
  }
}

async function tryLater(
  engine: Engine<Order>,
  seen: Order,
  words: Message,
  isUnanswered: boolean,
): Promise<Order> {
  // Only an order's first failure counts against the ERP, since the fault may be the order's own.
  if (isUnanswered && seen.call.tries === 0)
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
    system: erp.id,
    limit: erp.limit,
    breaker: insertBreaker(engine.settings),
    callOf: ({ call }) => call,
    claim: (order, lease, moment) =>
      ifStillAs(seen, order, moment, (same) => beginInsert(same, facts, prepared.shown.body, lease, moment)),
    request: prepared.request,
    async read(outcome) {
      const insertion = await erp.readInsert(outcome);
      if (insertion.kind === 'turned-away' && insertion.waitMs)
        await engine.pause(erp.limit, insertion.waitMs);
      return insertion;
    },
    newsOf: (insertion) => newsOf(insertion, seen),
    record: afterInsert,
    recordLate: afterLateInsert,
  });
  return made?.row;
}

function newsOf(insertion: Insertion, { call }: Order): BreakerNews | undefined {
  const { kind, words } = insertion;
  if (kind === 'never-left') return { kind, words };
  // An order that fails again and again says nothing more about the ERP as a whole.
  if (kind === 'unknown') return call.rounds === 0 ? { kind, words } : undefined;
  return { kind: 'answered' };
}

/** Puts the question that is due: about an insert with no known outcome, or about a delivery. It never sends. */
export async function askAboutOrder(
  engine: Engine<Order>,
  erp: Erp | undefined,
  code: string,
): Promise<void> {
  const seen = await engine.rows.find(code);
  if (!seen || !isDue(questionDueAt(seen.call), engine.now())) return;
  const order = await putQuestion(engine, erp, seen);
  // A rewind may have taken the order away while the question was out.
  if (order?.steps.some(({ to }) => to === 'escalated')) failIfStuck(order);
}

async function putQuestion(
  engine: Engine<Order>,
  erp: Erp | undefined,
  seen: Order,
): Promise<Order | undefined> {
  if (!erp?.lookUp || seen.call.state === 'out') return engine.rows.change(seen, withoutQuestion);
  // Only a question about an insert with no known outcome tells whether inserts are working.
  const breaker = isIn(seen, 'ambiguous', 'escalated') ? insertBreaker(engine.settings) : undefined;
  const question = await askErp(engine, erp, erp.lookUp, seen, breaker);
  return changeAfter(engine, question.answer, seen, (order, moment) =>
    afterQuestion(order, question, moment),
  );
}

function failIfStuck(order: Order): void {
  const [{ code, state, call }, lastAnswer] = [order, lastAnswerOf(order)];
  const reasons: Partial<Record<Order['state'], string | false>> = {
    rejected: 'was rejected',
    escalated: 'may or may not be in the ERP, and a person must look',
    queued: call.tries > 0 && 'was not sent, and will be tried again',
  };
  const reason = reasons[state];
  if (!reason) return;
  const neverLeft = order.problem === null && call.outcome === 'never-left';
  // Redis keeps a failed job's reason. The ERP's words are on the order's page.
  const answer = lastAnswer && (neverLeft ? lastAnswer : withoutQuotes(lastAnswer));
  throw new Stuck(`Order ${code} ${reason}${answer ? `: ${inEnglish(answer)}` : ''}`);
}
