import type { Reply } from '../server.ts';

/** PIED's two hourly limits, past which it answers 429. At first calls cost nothing and are not limited. */
export interface Meter {
  /** The processing time that each call counts for. */
  costMs: number;
  requestsAnHour: number;
  sendsRetryAfter: boolean;
  /** How many calls were refused. */
  refusals: number;
  /** Counts a call, or gives its refusal. */
  charge: () => Reply | undefined;
}

const HOUR_MS = 3_600_000;
const PROCESSING_MS = 60_000;

export function createMeter(now: () => Date): Meter {
  const calls: number[] = [];
  const meter: Meter = {
    costMs: 0,
    requestsAnHour: Infinity,
    sendsRetryAfter: false,
    refusals: 0,
    charge() {
      const at = now().getTime();
      while ((calls[0] ?? at) <= at - HOUR_MS) calls.shift();
      const isOutOfTime = calls.length * meter.costMs >= PROCESSING_MS;
      if (!isOutOfTime && calls.length < meter.requestsAnHour) return void calls.push(at);
      meter.refusals++;
      const seconds = Math.ceil(((calls[0] ?? at) + HOUR_MS - at) / 1000);
      return {
        status: 429,
        body: { error: isOutOfTime ? 'timeLimit' : 'hardLimit' },
        ...(meter.sendsRetryAfter && { headers: { 'retry-after': String(seconds) } }),
      };
    },
  };
  return meter;
}
