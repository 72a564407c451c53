import { type Moment, persistently } from '../platform/db/transaction.ts';
import { plus, SECOND } from '../platform/time.ts';
import type { Limit, Outcome, Request } from '../ports/call.ts';
import type { LoggedCall } from '../records/call-log.ts';
import type { Rule } from '../records/writer.ts';
import { type Attempt, isAwaited, type Lease } from './attempt.ts';
import type { BreakerNews } from './breaker.ts';
import type { BreakerSpec, BreakerStore } from './breaker-store.ts';
import type { Engine } from './engine.ts';
import { newRequestId } from './request-id.ts';

/** A call that must not be repeated: an insert, a sale or a void. Its rules are pure. */
export interface UnsafeCall<Row, Result> {
  limit: Limit;
  breaker: BreakerSpec;
  about: Omit<LoggedCall, 'attemptId' | 'at'>;
  attemptOf: (row: Row) => Attempt;
  /** Begins the attempt, or leaves the row without it if the call must not be made now. */
  claim: (row: Row, lease: Lease, moment: Moment) => Row;
  request: (attemptId: string) => Request;
  /** Runs beside the call, and must not fail. The outcome is recorded without waiting for it. */
  meanwhile?: (claimed: Row, outcome: Promise<Outcome>) => Promise<void>;
  read: (outcome: Outcome) => Result | Promise<Result>;
  /** Nothing, for a result that says nothing about the system as a whole. */
  newsOf: (result: Result) => BreakerNews | undefined;
  /** For a row that still waits for this attempt. */
  record: (row: Row, result: Result, moment: Moment) => Row;
  /** For a row that has moved on without it, perhaps long ago, or that has this outcome already. */
  recordLate: (row: Row, result: Result, attemptId: string, moment: Moment) => Row;
}

/**
 * Takes a slot, starts the deadline, commits the claim, logs the call in Redis, calls, and records the outcome.
 * A crash at any point leaves either an unclaimed row, or a claimed one that is then asked about.
 * Gives nothing if no call was made.
 */
export async function callOnce<Row, Result>(
  engine: Engine<Row>,
  seen: Row,
  call: UnsafeCall<Row, Result>,
): Promise<{ row: Row; result: Result } | undefined> {
  const breaker = engine.breaker(call.breaker);
  const slot = await engine.takeSlot(call.limit);
  const { timeout } = call.limit;
  const lease = { id: newRequestId(), until: plus(engine.now(), timeout + Math.max(timeout / 4, SECOND)) };
  const isMine = (row: Row): boolean => isAwaited(call.attemptOf(row), lease.id);

  let claimed: Row | undefined;
  try {
    claimed = await claim(engine, breaker, seen, lease, isMine, (row, moment) =>
      call.claim(row, lease, moment),
    );
  } finally {
    if (!claimed) slot.cancel();
  }
  if (!claimed) return undefined;

  await engine.logCall({ ...call.about, attemptId: lease.id, at: engine.now().toISOString() });
  const outcome = slot.call(call.request(lease.id));
  const beside = call.meanwhile?.(claimed, outcome);
  const result = await call.read(await outcome);

  const rule: Rule<Row> = (row, moment) =>
    isMine(row) ? call.record(row, result, moment) : call.recordLate(row, result, lease.id, moment);
  const row = await persistently(engine.log, () =>
    record(engine, breaker, claimed, call.newsOf(result), rule),
  );
  await beside;
  return { row, result };
}

async function claim<Row>(
  { rows }: Engine<Row>,
  breaker: BreakerStore,
  seen: Row,
  lease: Lease,
  isMine: (row: Row) => boolean,
  rule: Rule<Row>,
): Promise<Row | undefined> {
  const row = await rows.claim(breaker.staysOpen(), seen, rule, lease.id);
  if (row) return isMine(row) ? row : undefined;

  if (!(await breaker.takeProbe(lease.until))) return undefined;
  const probe = await rows.claim(breaker.staysUnheld(), seen, rule, lease.id);
  if (probe && isMine(probe)) return probe;
  await breaker.returnProbe(lease.until);
  return undefined;
}

async function record<Row>(
  { rows, log }: Engine<Row>,
  breaker: BreakerStore,
  claimed: Row,
  news: BreakerNews | undefined,
  rule: Rule<Row>,
): Promise<Row> {
  const isUsual = news?.kind === 'answered' && !news.waitMs;
  const row = isUsual && (await rows.changeIf(breaker.isHealthy(), claimed, rule));
  if (row) return row;
  // The breaker first, so that a pause is in place before the row's next job. The outcome matters more.
  if (news) await breaker.note(news).catch((err: unknown) => log.warn({ err }, 'could not update a breaker'));
  return rows.change(claimed, rule);
}
