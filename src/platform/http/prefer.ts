import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { SECOND } from '../time.ts';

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

/** Reads something again, ever less often, until it is done, the time is up or the signal says to stop. Gives the last reading. */
export async function readUntil<T>(
  first: T,
  {
    read,
    isDone,
    withinMs,
    signal,
  }: { read: () => Promise<T>; isDone: (value: T) => boolean; withinMs: number; signal: AbortSignal },
): Promise<T> {
  const giveUpAt = performance.now() + withinMs;
  let value = first;
  for (
    let pause = 40;
    !isDone(value) && !signal.aborted && performance.now() < giveUpAt;
    pause = Math.min(1.3 * pause, SECOND / 2)
  ) {
    await sleep(Math.min(pause, giveUpAt - performance.now()));
    // What was asked for has been stored, so a reading that fails must not make it look refused.
    const last = value;
    value = await read().catch(() => last);
  }
  return value;
}
