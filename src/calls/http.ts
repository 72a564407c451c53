import { isUtf8 } from 'node:buffer';
import { unescape } from 'node:querystring';
import { Agent, type Dispatcher } from 'undici';
import { realSleep, type Sleep } from '../platform/clock.ts';
import { Failure, messageOf } from '../platform/failure.ts';
import { inUtf8 } from '../platform/http/charset.ts';
import type { Message } from '../platform/message.ts';
import { HOUR, SECOND } from '../platform/time.ts';
import type { Answer, Deadline, Http, Outcome, Refusal, Request } from '../ports/call.ts';
import { CALL } from './messages.ts';

// An acquirer's answer is a few kilobytes.
const MAX_ANSWER_BYTES = 256 * 1024;

/** A request written with less than half its time left would likely end unknown, so it is held back. */
export function deadlineIn(timeoutMs: number): Deadline {
  const now = Date.now();
  return { writeBy: now + timeoutMs / 2, endBy: now + timeoutMs };
}

export function openHttp(sleep: Sleep = realSleep): Http {
  const reads = new Agent();
  // A new connection for each write: on a kept-alive one that the server has just closed,
  // a request that never arrived looks the same as one whose answer was lost.
  const writes = new Agent({ pipelining: 0 });
  return {
    call: (request, deadline, onWrite) =>
      call(request.method === 'GET' ? reads : writes, sleep, request, deadline, onWrite),
    close: async () => {
      await Promise.all([reads.destroy(), writes.destroy()]);
    },
  };
}

function call(
  agent: Agent,
  sleep: Sleep,
  request: Request,
  deadline: Deadline,
  onWrite?: () => void,
): Promise<Outcome> {
  return new Promise((resolve) => {
    let written: Dispatcher.DispatchController | undefined;
    let head: Pick<Answer, 'status' | 'headers'> = { status: 0, headers: {} };
    const ended = new AbortController();
    let size = 0;
    const { maxAnswerBytes = MAX_ANSWER_BYTES } = request;
    const chunks: Buffer[] = [];

    function end(outcome: Outcome): void {
      ended.abort();
      resolve(outcome);
    }

    function fail(reason: Message): void {
      if (ended.signal.aborted) return;
      end({ kind: written ? 'unknown' : 'never-left', reason });
      written?.abort(new Failure(reason));
    }

    // The extra turn lets a process that wakes from a freeze read an answer that is already there.
    sleep(deadline.endBy - Date.now(), ended.signal).then(
      () => setImmediate(fail, written ? CALL.noAnswer() : CALL.noConnection()),
      () => undefined,
    );

    agent.dispatch(toOptions(request), {
      // Runs on a connected socket, in the same turn as the write.
      onRequestStart(controller) {
        if (ended.signal.aborted || Date.now() > deadline.writeBy)
          return controller.abort(new Failure(CALL.tooLate()));
        written = controller;
        onWrite?.();
      },
      onResponseStart(_, status, headers) {
        head = { status, headers };
      },
      onResponseData(controller, chunk) {
        size += chunk.length;
        if (size <= maxAnswerBytes) return void chunks.push(chunk);
        if (maxAnswerBytes > 0) return fail(CALL.tooLarge({ size: maxAnswerBytes / 1024, unit: 'KiB' }));
        end({ kind: 'answered', ...head, text: '' });
        controller.abort(new Error('its body is not needed'));
      },
      onResponseEnd() {
        // An answer to an unsafe call must still be read if one accent is wrong, so it is for the adapter to refuse it.
        const body = inUtf8(Buffer.concat(chunks), head.headers['content-type']);
        const text = new TextDecoder().decode(body);
        end({ kind: 'answered', ...head, text, ...(!isUtf8(body) && { isGarbled: true }) });
      },
      onResponseError: (_, error) => fail(messageOf(error)),
    });
  });
}

function toOptions({ method, url, headers, body }: Request): Dispatcher.DispatchOptions {
  const { origin, pathname, search } = new URL(url);
  return {
    origin,
    path: pathname + search,
    method,
    body,
    idempotent: false,
    headers: {
      'user-agent': 'vigia',
      ...(method !== 'GET' && { 'content-type': 'application/json' }),
      ...loginOf(url),
      ...headers,
    },
  };
}

/** The Basic login that a URL carries, as a header. */
export function loginOf(url: string): Record<string, string> {
  const { username, password } = new URL(url);
  if (!username) return {};
  const login = Buffer.from(unescape(`${username}:${password}`));
  return { authorization: `Basic ${login.toString('base64')}` };
}

export function isSuccess(outcome: Outcome): boolean {
  return outcome.kind === 'answered' && outcome.status >= 200 && outcome.status < 300;
}

/** Why a call gave nothing useful, without the answer's text. */
export function failureOf(outcome: Outcome): Message {
  return outcome.kind === 'answered' ? CALL.status(outcome) : outcome.reason;
}

/** `Retry-After`, in seconds or as a date, as a wait of at most an hour. */
export function retryAfterMs({ headers }: Answer): number | undefined {
  const value = String(headers['retry-after'] ?? '').trim();
  const wait = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return asPause(wait);
}

/** A wait that a system asked for is obeyed for an hour at most. */
export function asPause(ms: number): number | undefined {
  return ms > 0 ? Math.min(Math.ceil(ms), HOUR) : undefined;
}

/** What a webhook's receiver, a chat or the shop, said against a message. */
export function refusalOf(outcome: Outcome): Refusal | undefined {
  if (isSuccess(outcome)) return undefined;
  if (outcome.kind !== 'answered') return { reason: outcome.reason };
  // These say that the receiver is overloaded, so every message waits and not only this one.
  const isOverloaded = [429, 502, 504].includes(outcome.status);
  return {
    reason: failureOf(outcome),
    pauseMs: retryAfterMs(outcome) ?? (isOverloaded ? SECOND : undefined),
  };
}
