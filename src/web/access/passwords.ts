import { hash } from 'node:crypto';
import type { Request, Response } from 'express';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import type { Context } from '../../platform/context.ts';
import { Problem } from '../../platform/http/problem.ts';
import { DAY, MINUTE, SECOND } from '../../platform/time.ts';
import { clientAddress } from './client-address.ts';
import { secretCheck } from './tokens.ts';

const WINDOW_SECONDS = (5 * MINUTE) / SECOND;
const GUESSES = 10;
const REPEATS = 30;

// A blocked address may still use a login that has worked, so that too stops after this many guesses.
const GUESSES_AT_ONE_NAME = 100;

export interface Login {
  name: string;
  password: string;
}

/** Gives whether the login is one of OPERATORS, or throws a 429. */
export type PasswordCheck = (login: Login, request: Request, response: Response) => Promise<boolean>;

/**
 * After ten different wrong logins, an address may use only the logins that have worked from it in the last
 * day. One wrong login that is repeated, as by a monitor with an old password, is refused by itself and shuts
 * nobody else out. It counts in memory, per process, so that HTTP Basic needs neither store.
 */
export function createPasswordCheck({ settings: { web }, log }: Context): PasswordCheck {
  const spell = ({ name, password }: Login): string => JSON.stringify([name, password]);
  const isLogin = secretCheck(web.operators.map(spell));
  const counter = (duration = WINDOW_SECONDS): RateLimiterMemory =>
    new RateLimiterMemory({ points: 1, duration });
  const [guesses, guessesAtName, repeats, worked] = [counter(), counter(), counter(), counter(DAY / SECOND)];

  return async (login, request, response) => {
    const address = clientAddress(request);
    function refuse(waitMs: number): never {
      const minutes = Math.ceil(waitMs / MINUTE);
      response.set('Retry-After', String(Math.ceil(waitMs / SECOND)));
      throw new Problem(429, 'too-many-logins', {
        en: `Too many failed logins from this address. Try again in ${minutes} min.`,
        ptBR: `Houve tentativas de entrada erradas demais a partir deste endereço. Tente de novo em ${minutes} min.`,
      });
    }

    // An unknown name may be a password typed into the wrong field, so it is neither kept nor logged.
    const operator = web.operators.find(({ name }) => name === login.name)?.name;
    const [loginKey, nameKey] = [`${address} ${hash('sha256', spell(login))}`, `${address} ${operator}`];
    const guessed = await guesses.get(address);
    if (guessed && guessed.consumedPoints >= GUESSES) {
      const atName = (await guessesAtName.get(nameKey))?.consumedPoints ?? 0;
      if (atName >= GUESSES_AT_ONE_NAME) refuse(guessed.msBeforeNext);
      if (await worked.get(loginKey)) return true;
      if ((await repeats.penalty(loginKey)).consumedPoints === 1) await guessesAtName.penalty(nameKey);
      refuse(guessed.msBeforeNext);
    }

    if (isLogin(spell(login))) {
      await worked.set(loginKey, 1, DAY / SECOND);
      return true;
    }
    const repeated = await repeats.penalty(loginKey);
    if (repeated.consumedPoints > REPEATS) refuse(repeated.msBeforeNext);
    if (repeated.consumedPoints > 1) return false;
    log.warn({ address, operator }, 'wrong login');
    if ((await guesses.penalty(address)).consumedPoints === GUESSES)
      log.warn({ address }, 'too many wrong logins: new logins from this address are refused for now');
    return false;
  };
}
