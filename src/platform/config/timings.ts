import { type Backoff, DAY, HOUR, MINUTE, SECOND } from '../time.ts';
import { duration } from './formats.ts';
import type { Reader } from './reader.ts';

/** The other settings from which waits are worked out. */
interface Given {
  paymentDeadline: number;
  silentPollInterval: number;
}

/** Every wait, in milliseconds. The comments give the defaults. */
export type Timings = ReturnType<typeof readTimings>;

const FULL_GRACE = 5 * MINUTE;

/** With no newer control, nothing shows how far an index lags, so "not found" needs this many graces. */
export const GRACES_WITHOUT_CONTROL = 3;

function readWaits({ read }: Reader) {
  return {
    ...read('pace', {
      INQUIRY_GRACE: {
        format: duration('1d'),
        default: '5m',
        meaning:
          'How long after a lost answer "not found" begins to count, since the ERP or Cielo may be slow to show what it did.',
      },
      SWEEP_INTERVAL: {
        format: duration('1h'),
        default: '10s',
        meaning: 'How often Vigia looks in Postgres for work that is due.',
      },
      ORDER_STUCK_AFTER: {
        format: duration('30d'),
        default: '15m',
        meaning: 'When a late order, or other waiting work, opens a case.',
      },
      FLEET_STALLED_AFTER: {
        format: duration('1d'),
        default: '1m',
        meaning: 'How long a store, role or queue may be away before an alert. It can only be raised.',
      },
    }),
    ...read('erp', {
      ERP_INQUIRY_GRACE: {
        format: duration('1d'),
        meaning: "Replaces `INQUIRY_GRACE` for the ERP. Set it above the worst lag of the ERP's lookup.",
      },
    }),
    ...read('payments', {
      CAPTURE_DEADLINE: {
        format: duration('15d'),
        default: '7d',
        meaning:
          'How long an authorization lasts under your contract, up to `15d`. A Mastercard gets at most 7 days.',
      },
      REFUND_DEADLINE: {
        format: duration(),
        default: '24h',
        meaning: 'The time allowed for giving back a wrongful charge, from when it was found.',
      },
    }),
  };
}

/**
 * A short grace shortens every wait in step, so that a sandbox plays any story in seconds. A long one
 * lengthens only the wait for "not found" to count, and what follows from that.
 */
export function readTimings(reader: Reader, { paymentDeadline, silentPollInterval }: Given) {
  const env = readWaits(reader);
  const { INQUIRY_GRACE: grace, ERP_INQUIRY_GRACE: erpGrace = grace, SWEEP_INTERVAL: sweep } = env;
  /** A default shrinks with the other waits. A value that was set stands. */
  const shrunk = (
    name: 'ORDER_STUCK_AFTER' | 'FLEET_STALLED_AFTER' | 'CAPTURE_DEADLINE',
    limit: number,
  ): number => (reader.isSet(name) ? env[name] : Math.min(env[name], limit));
  const beat = Math.min(Math.max(sweep, SECOND), 10 * SECOND);
  const scaled = scaleFor(grace);
  const erp = scaleFor(Math.min(grace, erpGrace));
  const between = (first: number, longest: number, scale = scaled): Backoff => ({
    first: scale(first),
    longest: scale(longest),
  });
  // Only a rehearsal has a deadline of seconds. A shop that merely shortens its deadline must not lose days to capture in.
  const captureTerm = shrunk('CAPTURE_DEADLINE', paymentDeadline < MINUTE ? 3 * paymentDeadline : Infinity);

  return {
    /** When work that is waiting opens a case: 15 minutes. */
    stuckAfter: shrunk('ORDER_STUCK_AFTER', GRACES_WITHOUT_CONTROL * grace),

    /** How long a monitor must see no trouble before its case closes: 5 minutes, and always ten beats. */
    calmSpell: Math.max(scaled(5 * MINUTE), 10 * beat),

    inserts: {
      grace: erpGrace,
      ask: between(20 * SECOND, 150 * SECOND, erp),
      /** Twice the longest wait for a verdict: 30 minutes. */
      escalateAfter: 2 * GRACES_WITHOUT_CONTROL * erpGrace,
      watchEscalated: between(5 * MINUTE, HOUR, erp),
      retry: between(5 * SECOND, 5 * MINUTE, erp),
      probe: between(10 * SECOND, 5 * MINUTE, erp),
      /** After a 429 or a 425 that names no wait. No ERP counts calls by less than a second. */
      pause: between(5 * SECOND, 5 * MINUTE, (ms) => Math.max(Math.ceil(erp(ms)), SECOND)),
    },

    sales: {
      grace,
      ask: between(20 * SECOND, 150 * SECOND),
      /** How long after a gap an unrecorded sale is watched for, in case the acquirer's queries hide it: two hours. */
      hiddenForAtMost: 24 * grace,
      /** Past two minutes the customer has left the page, and a charge would be a surprise. */
      sendWithin: 2 * MINUTE,
      retry: between(SECOND, 15 * SECOND),
      /** Nearly every sale is answered in 3 seconds. These are the waits before each question about one that is not. */
      whileOut: [3, 2, 3, 5].map((seconds) => seconds * SECOND),
      /** Short, since payments are declined while they wait for a probe to be answered. */
      probe: between(5 * SECOND, 15 * SECOND),
      watchEscalated: between(150 * SECOND, HOUR),
      watchDecided: between(5 * MINUTE, 6 * HOUR),
      /** Two days: a sale that the acquirer finishes late is in its daily file by then. */
      watchFor: 96 * paymentDeadline,
      /** How long after a lost answer a second sale is looked for. */
      secondSaleWithin: GRACES_WITHOUT_CONTROL * grace,
      /** When a payment whose deadline cannot be applied opens a case: a minute. */
      deadlineStuckAfter: 6 * sweep,
    },

    captures: {
      /** How long an authorization is taken to last: 7 days. */
      term: captureTerm,
      /** The last 6 hours of that are Vigia's, to make the capture or the void in. */
      margin: Math.min(6 * HOUR, captureTerm / 6),
      /** How long before its time is up an authorization opens a case, and how often it is asked about: a day. */
      warnBefore: Math.min(DAY, captureTerm / 3),
      /** When a capture that has not gone through opens a case: 15 minutes. */
      stuckAfter: GRACES_WITHOUT_CONTROL * grace,
      firstAsk: scaled(SECOND),
      retry: between(5 * SECOND, HOUR),
      probe: between(10 * SECOND, 5 * MINUTE),
    },

    voids: {
      term: env.REFUND_DEADLINE,
      firstAsk: scaled(SECOND),
      /** A partial void that no query has shown after 15 minutes goes to a person. */
      provenWithin: GRACES_WITHOUT_CONTROL * grace,
      /** A sale may not be voidable until the next day, so voids go on for good. */
      repeat: between(MINUTE, HOUR),
      /** How long the acquirer's own cancellation gets before Vigia voids the sale. */
      ownCancellation: scaled(MINUTE),
      pauseAfterGap: scaled(MINUTE),
      probe: between(10 * SECOND, 5 * MINUTE),
    },

    intake: {
      fetchRetry: between(10 * SECOND, 10 * MINUTE),
      /** When to fetch again if the answer that was stored has still not been merged. */
      fetchMergedWithin: scaled(5 * MINUTE),
      /** How much longer a stranded order's case waits for a fetch, or for the inbox to be read. */
      newsWithin: scaled(10 * MINUTE),
      /** An earlier "unpaid" webhook may still be in the inbox, so a stranded order's case waits this long. */
      strandedAfter: scaled(MINUTE),
      /** After a 429 that names no wait. */
      throttled: scaled(MINUTE),
      /** A 429 that asks for a longer wait than this opens a case at once. */
      longThrottle: scaled(5 * MINUTE),
      pageRetry: { first: Math.min(scaled(10 * SECOND), silentPollInterval), longest: silentPollInterval },
      /** Paid orders may be waiting on a look, so one that fails is tried again sooner than other polls. */
      lookRetry: { first: scaled(10 * SECOND), longest: 3 * MINUTE },
    },

    sweep: {
      interval: sweep,
      /** Deadlines, and the end of an outage, are looked at again in steps of 2 seconds. */
      step: sweep / 5,
      /** A dead worker's job hides its row from the sweep until this lock runs out. */
      jobLock: Math.min(Math.max(2 * sweep, 2 * SECOND), 30 * SECOND),
      assertSchedules: Math.min(2 * sweep, 15 * SECOND),
      /** How long a file that is still arriving takes up a place among those that wait: a minute. */
      uploadArrives: 6 * sweep,
      statementRetry: { first: sweep, longest: 60 * sweep },
    },

    fleet: {
      /** How often each process writes its row, and looks at the others. */
      beat,
      /** Work that is due may wait for one sweep before it counts as late. */
      lateAfter: Math.max(beat, sweep),
      /** A process that has not written for 30 seconds is gone. */
      goneAfter: 3 * beat,
      /** How long trouble lasts before it opens a case: a minute, which no restart or deploy takes. */
      stalledAfter: Math.max(shrunk('FLEET_STALLED_AFTER', 6 * beat), 6 * beat),
    },

    messages: {
      retry: { first: sweep / 2, longest: 30 * sweep },
      /** When a channel whose alerts are refused opens a case: 5 minutes. */
      failingAfter: Math.max(scaled(5 * MINUTE), 6 * beat),
      /** How long an alert waits for a channel that is not in the settings: a minute, since a deploy may be adding it. */
      removedAfter: 6 * beat,
      /** How far back alerts count toward a flood, and so the longest that one is held: 5 minutes. */
      floodWindow: 30 * sweep,
      /** A flood has paused when no alert has joined it for 30 seconds. */
      floodPause: 3 * sweep,
    },
  };
}

function scaleFor(grace: number): (ms: number) => number {
  return (ms) => ms * Math.min(1, grace / FULL_GRACE);
}
