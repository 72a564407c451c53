import { Failure, STORE } from './failure.ts';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const DEFAULT_ZONE = 'America/Sao_Paulo';

export function plus(time: Date, ms: number): Date {
  return new Date(time.getTime() + Math.ceil(ms));
}

export function msBetween(from: Date, to: Date): number {
  return to.getTime() - from.getTime();
}

export function earliest(first: Date, ...others: Date[]): Date {
  return others.reduce((a, b) => (b < a ? b : a), first);
}

/** Ignores null, undefined and false. */
export function earliestOf(candidates: readonly (Date | false | null | undefined)[]): Date | null {
  const [first, ...others] = candidates.filter((time) => time instanceof Date);
  return first ? earliest(first, ...others) : null;
}

export function latest(first: Date, ...others: Date[]): Date {
  return others.reduce((a, b) => (b > a ? b : a), first);
}

export function isDue(dueAt: Date | null, now: Date): boolean {
  return dueAt !== null && dueAt <= now;
}

/** A wait that grows from `first` to `longest`. */
export interface Backoff {
  first: number;
  longest: number;
}

/** The wait after an attempt, counted from 1. It doubles each time, less up to a quarter of jitter. */
export function backoff(attempt: number, { first, longest }: Backoff): number {
  return Math.min(first * 2 ** Math.max(0, attempt - 1), longest) * (1 - Math.random() / 4);
}

/** Stops waiting after `ms`. The work itself goes on, and may still land. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Failure(STORE.timedOut({ ms: Math.round(ms) }))), ms);
  });
  try {
    return await Promise.race([work, expiry]);
  } finally {
    clearTimeout(timer);
  }
}
