import { setTimeout } from 'node:timers/promises';
import { MINUTE } from './time.ts';

/** This process's wall clock, held against that of Postgres, which the whole fleet shares. */
export interface Clock {
  /** The wall clock, or Postgres's while the two are far apart. */
  now: () => Date;
  /** How far the wall clock is ahead. It shows a jump at once, and is 0 until the first comparison. */
  skew: () => number;
  /** Whether it has been compared, and is near. BullMQ reads the wall clock, so only then may jobs be taken. */
  isTrusted: () => boolean;
  /** Takes what Postgres said the time was, a moment ago. */
  compare: (theirs: Date) => void;
}

export function isFar(skewMs: number): boolean {
  return Math.abs(skewMs) > MINUTE;
}

export function createClock(): Clock {
  // Postgres's time at the zero of this process's monotonic clock.
  let origin: number | undefined;
  const skew = (): number => (origin === undefined ? 0 : Math.round(Date.now() - origin - performance.now()));
  return {
    now() {
      const ahead = skew();
      return new Date(Date.now() - (isFar(ahead) ? ahead : 0));
    },
    skew,
    isTrusted: () => origin !== undefined && !isFar(skew()),
    compare(theirs) {
      origin = theirs.getTime() - performance.now();
    },
  };
}

/** Lets time pass. It rejects if the signal aborts first, and keeps no process alive. */
export type Sleep = (ms: number, signal?: AbortSignal) => Promise<void>;

// Node 22 and later print a warning for a time that has passed already.
export const realSleep: Sleep = (ms, signal) =>
  setTimeout(Math.max(0, ms), undefined, { signal, ref: false });
