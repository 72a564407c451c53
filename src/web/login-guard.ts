import type { Response } from 'express';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { Problem } from '../platform/problem.ts';

const WINDOW_SECONDS = 300;
const GUESSES = 10;
const REPEATS = 30;

/** `wrongLogin` identifies a failed login; it is absent for a right one. */
export type LoginGuard = (
  address: string,
  wrongLogin: string | undefined,
  response: Response,
) => Promise<void>;

/**
 * Shuts an address out after ten different wrong logins. One wrong login that is repeated, as by a
 * monitor with an old password, is refused by itself and locks nobody else out. It counts in memory,
 * per process, so that operators can log in with Redis down.
 */
export function createLoginGuard(): LoginGuard {
  const guesses = new RateLimiterMemory({ points: GUESSES, duration: WINDOW_SECONDS });
  const repeats = new RateLimiterMemory({ points: REPEATS, duration: WINDOW_SECONDS });

  return async (address, wrongLogin, response) => {
    function refuse(waitMs: number): never {
      response.set('Retry-After', String(Math.ceil(waitMs / 1000)));
      throw new Problem(429, 'too-many-logins', 'Too many failed logins. Try again later.');
    }

    const guessed = await guesses.get(address);
    if (guessed && guessed.consumedPoints >= GUESSES) refuse(guessed.msBeforeNext);
    if (!wrongLogin) return;
    const repeated = await repeats.penalty(`${address} ${wrongLogin}`);
    if (repeated.consumedPoints === 1) await guesses.penalty(address);
    if (repeated.consumedPoints > REPEATS) refuse(repeated.msBeforeNext);
  };
}
