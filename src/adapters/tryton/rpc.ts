import { z } from 'zod';
import { Failure } from '../../platform/failure.ts';
import type { Message } from '../../platform/message.ts';
import { JOINED } from '../../platform/message.ts';
import type { Answer, Request } from '../../ports/connector.ts';
import { TRYTON } from './messages.ts';

/** `refused` is Tryton's UserError, after which it has rolled back. `failed` promises nothing. */
export type Reply =
  | { kind: 'result'; result: unknown }
  | { kind: 'refused'; words: Message }
  | { kind: 'failed'; words: Message };

const userError = z.object({
  error: z.tuple(
    [z.literal('UserError'), z.tuple([z.string(), z.string().nullish()], z.unknown())],
    z.unknown(),
  ),
});
// Tryton renews a session after the call has committed, and raises a UserError if another call has just removed it.
const ABOUT_SESSION = /"(Session|Sessão)"/;
const otherError = z.object({ error: z.array(z.unknown()) });
const success = z.object({ result: z.unknown().refine((result) => result !== undefined) });

/** What `create` gives for one record. */
export const createdId = z.tuple([z.int()]).transform(([id]) => id);

/** Tryton passes on what its database gave: true or false from Postgres, and 1 or 0 from SQLite. */
export const flag = z.union([z.boolean(), z.int(), z.null()]).transform(Boolean);

export function rpcRequest(url: string, method: string, params: unknown[], authorization?: string): Request {
  return {
    method: 'POST',
    url,
    headers: { 'content-type': 'application/json', ...(authorization && { authorization }) },
    body: JSON.stringify({ id: 1, method, params }),
  };
}

export function readReply({ status, text }: Answer): Reply {
  if (status !== 200) return { kind: 'failed', words: TRYTON.failed({ status }) };
  const body = parseJson(text);

  const refusal = userError.safeParse(body);
  if (refusal.success) {
    const [message, description] = refusal.data.error[1];
    const words = [message, description].filter(Boolean).join(' ');
    return { kind: ABOUT_SESSION.test(message) ? 'failed' : 'refused', words };
  }
  // Any other error is the text of a Python exception, which may quote SQL, a session key or a traceback.
  if (otherError.safeParse(body).success) return { kind: 'failed', words: TRYTON.crashed() };

  const answered = success.safeParse(body);
  if (answered.success) return { kind: 'result', result: answered.data.result };
  return { kind: 'failed', words: TRYTON.notRpc() };
}

/** Throws unless the reply is a result of the expected shape. */
export function resultOf<T>(method: string, reply: Reply, shape: z.ZodType<T>): T {
  const failure = (problem: Message): Error => new Failure(JOINED.named({ name: method, problem }));
  if (reply.kind !== 'result') throw failure(reply.words);
  const parsed = shape.safeParse(reply.result);
  if (!parsed.success) throw failure(TRYTON.wrongShape());
  return parsed.data;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
