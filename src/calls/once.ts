import type { Condition } from '../platform/db/rows.ts';
import { type Moment, persistently } from '../platform/db/transaction.ts';
import type { Rule } from '../platform/rows/writer.ts';
import { isDue, plus, SECOND } from '../platform/time.ts';
import type { Limit, Outcome, Request } from '../ports/call.ts';
import type { BreakerNews } from './breaker.ts';
import type { BreakerSpec, BreakerStore } from './breaker-store.ts';
import type { Call, CallKey, Lease } from './call.ts';
import { isAwaited } from './call.ts';
import type { Engine } from './engine.ts';
import type { Slot } from './limiter.ts';
import { CALL } from './messages.ts';
import { newRequestId } from './request-id.ts';

/** A call that must not be repeated: an insert, a sale, a capture or a void. Its rules are pure. */
export interface UnsafeCall<Row, Result> {
  /** The id of the ERP or the acquirer. */
  system: string;
  limit: Limit;
  breaker: BreakerSpec;
  callOf: (row: Row) => Call;
  /**
   * From then on it gives up its turn, and leaves the row to its deadline. A line that spent its turns on such rows
   * would reach each of the others too late as well.
   */
  tooLateAt?: Date;
  /** Claims the call, or leaves the row without it if the call must not be made now. */
  claim: (row: Row, lease: Lease, moment: Moment) => Row;
  request: (callId: string) => Request;
  /** Runs beside the call, and must not fail. The outcome is recorded without waiting for it. */
  meanwhile?: (claimed: Row, outcome: Promise<Outcome>) => Promise<void>;
  read: (outcome: Outcome) => Result | Promise<Result>;
  /** Nothing, for a result that says nothing about the system as a whole. */
  newsOf: (result: Result) => BreakerNews | undefined;
  /** For a row that still waits for this call. */
  record: (row: Row, result: Result, moment: Moment) => Row;
  /** For a row that has moved on without it, perhaps long ago, or that has this outcome already. */
  recordLate: (row: Row, result: Result, callId: string, moment: Moment) => Row;
}

// A database that went back would know nothing of such a call. The other system is not at fault.
const UNJOURNALED: Outcome = { kind: 'never-left', reason: CALL.notJournaled() };

/** A committed claim, with the slot whose deadline began before it. */
interface Claim<Row> {
  claimed: Row;
  slot: Slot;
  lease: Lease;
  isJournaled: boolean;
}

/**
 * Takes a slot, starts the deadline, commits the claim, adds it to the journal, calls, and records the outcome.
 * A crash at any point leaves either an unclaimed row, or a claimed one that is then asked about.
 * Gives nothing if no call was made.
 */
export async function callOnce<Row, Result>(
  engine: Engine<Row>,
  seen: Row,
  call: UnsafeCall<Row, Result>,
): Promise<{ row: Row; result: Result } | undefined> {
  const breaker = engine.breaker(call.breaker);
  const usual = await engine.inTurn(call.limit, async () =>
    isDue(call.tooLateAt ?? null, engine.now()) ? undefined : claim(engine, seen, call, breaker.staysOpen),
  );
  const made = usual === 'stopped' ? await claimProbe(engine, seen, call, breaker) : usual;
  if (!made) return undefined;
  const { claimed, slot, lease, isJournaled } = made;
  if (!isJournaled) slot.cancel();
  const outcome = isJournaled ? slot.call(call.request(lease.id)) : Promise.resolve(UNJOURNALED);
  const beside = call.meanwhile?.(claimed, outcome);
  const result = await call.read(await outcome);

  const rule: Rule<Row> = (row, moment) =>
    isAwaited(call.callOf(row), lease.id)
      ? call.record(row, result, moment)
      : call.recordLate(row, result, lease.id, moment);
  const row = await persistently(engine.log, () =>
    record(
      engine,
      breaker,
      claimed,
      call.callOf(claimed),
      isJournaled ? call.newsOf(result) : undefined,
      rule,
    ),
  );
  await beside;
  return { row, result };
}

function leaseEnd({ timeout }: Limit, now: Date): Date {
  return plus(now, timeout + Math.max(timeout / 4, SECOND));
}

/** Gives `stopped` if the breaker's condition did not hold, and nothing if the row's own rule said no. */
async function claim<Row, Result>(
  engine: Engine<Row>,
  seen: Row,
  call: UnsafeCall<Row, Result>,
  onlyIf: () => Condition,
): Promise<Claim<Row> | 'stopped' | undefined> {
  const slot = await engine.takeSlot(call.limit);
  const lease = { id: newRequestId(), system: call.system, until: leaseEnd(call.limit, engine.now()) };
  const begin: Rule<Row> = (row, moment) => call.claim(row, lease, moment);
  let made: Claim<Row> | undefined;
  try {
    const committed = await engine.rows.claim(onlyIf(), seen, begin);
    if (!committed) return 'stopped';
    const { row: claimed, isJournaled } = committed;
    if (isAwaited(call.callOf(claimed), lease.id)) made = { claimed, slot, lease, isJournaled };
    return made;
  } finally {
    if (!made) slot.cancel();
  }
}

/**
 * A probe's deadline starts only once it has its turn. On a busy worker it would otherwise be too late
 * where any other call is not, and that failure would keep the calls slowed.
 */
async function claimProbe<Row, Result>(
  engine: Engine<Row>,
  seen: Row,
  call: UnsafeCall<Row, Result>,
  breaker: BreakerStore,
): Promise<Claim<Row> | undefined> {
  const until = leaseEnd(call.limit, engine.now());
  if (!(await breaker.takeProbe(until))) return undefined;
  let made: Claim<Row> | undefined;
  try {
    const probe = await claim(engine, seen, call, breaker.staysUnheld);
    if (probe !== 'stopped') made = probe;
    return made;
  } finally {
    if (!made) await breaker.returnProbe(until);
  }
}

async function record<Row>(
  { rows, log }: Engine<Row>,
  breaker: BreakerStore,
  claimed: Row,
  made: CallKey,
  news: BreakerNews | undefined,
  rule: Rule<Row>,
): Promise<Row> {
  const row = news?.kind === 'answered' && (await rows.changeIf(breaker.isHealthy(), claimed, rule));
  if (row) return row;
  // The breaker first, so that a pause is in place before the row's next job. The outcome matters more.
  if (news)
    await breaker.note(news, made).catch((err: unknown) => log.warn({ err }, 'could not update a breaker'));
  return rows.change(claimed, rule);
}
