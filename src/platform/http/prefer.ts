import { z } from 'zod';
import { SECOND } from '../time.ts';
import type { Wakeups } from '../wakeups.ts';

// The Prefer header of RFC 7240. A preference that is not understood is ignored.

/** Heroku's router gives a request 30 seconds. */
export const LONGEST_WAIT = 25 * SECOND;

export const preferHeader = (description: string): z.ZodObject<{ Prefer: z.ZodOptional<z.ZodString> }> =>
  z.object({ Prefer: z.string().optional().describe(description) });

export function preferredWait(prefer = ''): number {
  return Math.min(
    LONGEST_WAIT,
    SECOND * Number(/(?:^|,)\s*wait\s*=\s*"?(\d+)"?\s*(?:[,;]|$)/i.exec(prefer)?.[1] ?? 0),
  );
}

export function prefersAsync(prefer = ''): boolean {
  return /(?:^|,)\s*respond-async\s*(?:[,;]|$)/i.test(prefer);
}

interface Waiting<T> {
  read: () => Promise<T>;
  isDone: (value: T) => boolean;
  withinMs: number;
  signal: AbortSignal;
  /** For a record whose change sends a wakeup. */
  wokenBy?: { wakeups: Wakeups; key: string };
}

// While wakeups are heard, a reading only makes up for one that was lost.
const WITH_WAKEUPS = 5 * SECOND;

/** Reads something again, ever less often, until it is done, the time is up or the signal says to stop. Gives the last reading. */
export async function readUntil<T>(
  first: T,
  { read, isDone, withinMs, signal, wokenBy }: Waiting<T>,
): Promise<T> {
  const giveUpAt = performance.now() + withinMs;
  let value = first;
  const goesOn = (): boolean => !isDone(value) && !signal.aborted && performance.now() < giveUpAt;
  if (!goesOn()) return value;

  let resume: (() => void) | undefined;
  const wake = (): void => resume?.();
  // Made before each reading, so that a wakeup which comes during it is kept.
  const nextWakeup = (): Promise<void> => new Promise((resolve) => (resume = resolve));
  const stopWatching = wokenBy?.wakeups.watch(wokenBy.key, wake);
  signal.addEventListener('abort', wake);
  for (let pause = 40, woken = nextWakeup(); goesOn(); pause = Math.min(1.3 * pause, SECOND / 2)) {
    const longest = wokenBy?.wakeups.areHeard() ? WITH_WAKEUPS : pause;
    const timer = setTimeout(wake, Math.max(0, Math.min(longest, giveUpAt - performance.now())));
    await woken;
    clearTimeout(timer);
    woken = nextWakeup();
    // What was asked for has been stored, so a reading that fails must not make it look refused.
    const last = value;
    value = await read().catch(() => last);
  }
  signal.removeEventListener('abort', wake);
  stopWatching?.();
  return value;
}
