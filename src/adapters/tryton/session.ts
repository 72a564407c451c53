import { z } from 'zod';
import { Failure } from '../../platform/failure.ts';
import type { Answer, Request, Tools } from '../../ports/connector.ts';
import { TRYTON } from './messages.ts';
import { type Reply, readReply, resultOf, rpcRequest } from './rpc.ts';

export interface Account {
  url: string;
  user: string;
  password: string;
}

export interface Login {
  /** Where this Tryton takes calls. */
  url: string;
  authorization: string;
  company: number;
}

export interface Session {
  login: () => Promise<Login>;
  /** Makes the next call log in again. */
  drop: () => void;
  /** Calls a model's method, such as `party.party.create`. Throws when there is no answer. */
  ask: (method: string, params: unknown[]) => Promise<Reply>;
  /** Oldest first, inactive records included. Throws on anything but a list of such rows. */
  search: <T>(model: string, domain: unknown[], fields: string[], row: z.ZodType<T>) => Promise<T[]>;
}

// Tryton counts a user's failed logins for five minutes, delays each further one, and blocks after six.
const REFUSAL_REMEMBERED_MS = 5 * 60_000;

// What a path that Tryton does not serve may get. It is 405 where Tryton answers OPTIONS on any path.
const WRONG_PATH = [307, 308, 404, 405];

// From 7.8 on, a third item names the host of Tryton's bus.
const sessionKey = z.tuple([z.int(), z.string()], z.unknown());
const preferences = z.object({ company: z.int().nullish() });

export function modelRequest(
  { url, authorization, company }: Login,
  method: string,
  params: unknown[],
  context?: object,
): Request {
  return rpcRequest(url, `model.${method}`, [...params, { company, ...context }], authorization);
}

export function createSession({ url: base, user, password }: Account, call: Tools['call']): Session {
  let current: Promise<Login> | undefined;
  let refusal: { error: Error; until: number } | undefined;

  /** From 8.0 on, calls go to `rpc/` under the database's address. */
  async function sendLogin(): Promise<{ url: string; answer: Answer }> {
    const sendTo = async (url: string): ReturnType<typeof sendLogin> => ({
      url,
      answer: await call(rpcRequest(url, 'common.db.login', [user, { password }])),
    });
    const sent = await sendTo(base);
    return WRONG_PATH.includes(sent.answer.status) ? sendTo(`${base}rpc/`) : sent;
  }

  async function logIn(): Promise<Login> {
    if (refusal && performance.now() < refusal.until) throw refusal.error;
    const { url, answer } = await sendLogin();
    if (answer.status === 401 || answer.status === 429) {
      const error = new Failure(answer.status === 429 ? TRYTON.loginBlocked() : TRYTON.loginRefused());
      refusal = { error, until: performance.now() + REFUSAL_REMEMBERED_MS };
      throw error;
    }
    if (WRONG_PATH.includes(answer.status)) throw new Failure(TRYTON.noDatabase());
    const [id, key] = resultOf('common.db.login', readReply(answer), sessionKey);
    const authorization = `Session ${Buffer.from(`${user}:${id}:${key}`).toString('base64')}`;

    const method = 'model.res.user.get_preferences';
    const reply = readReply(await call(rpcRequest(url, method, [true, {}], authorization)));
    const { company } = resultOf(method, reply, preferences);
    if (!company) throw new Failure(TRYTON.noCompany());
    return { url, authorization, company };
  }

  function login(): Promise<Login> {
    if (current) return current;
    const attempt = logIn();
    current = attempt;
    attempt.catch(() => forget(attempt));
    return attempt;
  }

  // Calls that fail together on one session must not each throw away its successor.
  function forget(stale: Promise<Login>): void {
    if (current === stale) current = undefined;
  }

  async function ask(method: string, params: unknown[], context?: object): Promise<Reply> {
    const used = login();
    const answer = await call(modelRequest(await used, method, params, context));
    // The path changes if Tryton is upgraded while Vigia runs.
    if (answer.status !== 401 && !WRONG_PATH.includes(answer.status)) return readReply(answer);
    forget(used);
    return readReply(await call(modelRequest(await login(), method, params, context)));
  }

  return {
    login,
    ask,
    drop() {
      current = undefined;
    },
    async search(model, domain, fields, row) {
      const method = `${model}.search_read`;
      const reply = await ask(method, [domain, 0, null, [['id', 'ASC']], fields], { active_test: false });
      return resultOf(method, reply, z.array(row));
    },
  };
}
