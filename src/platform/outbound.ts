import type { IncomingHttpHeaders } from 'node:http';
import { unescape } from 'node:querystring';
import { Agent, type Dispatcher } from 'undici';
import { describeError } from './text.ts';

export interface Request {
  method: 'GET' | 'POST' | 'PUT';
  url: string;
  headers?: Record<string, string | undefined>;
  /** JSON text. */
  body?: string;
}

export interface Answer {
  kind: 'answered';
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

/** A reason never holds the URL, which may be a secret. */
export type Outcome = Answer | { kind: 'never-left'; reason: string } | { kind: 'unknown'; reason: string };

/** Wall-clock milliseconds: unlike a timer, they stay true in a process that was frozen. */
export interface Deadline {
  writeBy: number;
  endBy: number;
}

export interface Http {
  /** Makes one request, follows no redirect, retries nothing, and never rejects. */
  call: (request: Request, deadline: Deadline, onWrite?: () => void) => Promise<Outcome>;
  close: () => Promise<void>;
}

// A page of 50 orders of 500 lines each is about 5 MB.
const MAX_ANSWER_BYTES = 16 * 1024 * 1024;

/** A request written with less than half its time left would likely end unknown, so it is held back. */
export function deadlineIn(timeoutMs: number): Deadline {
  const now = Date.now();
  return { writeBy: now + timeoutMs / 2, endBy: now + timeoutMs };
}

export function openHttp(): Http {
  const reads = new Agent();
  // A new connection for each write: on a kept-alive one that the server has just closed,
  // a request that never arrived looks the same as one whose answer was lost.
  const writes = new Agent({ pipelining: 0 });
  return {
    call: (request, deadline, onWrite) =>
      call(request.method === 'GET' ? reads : writes, request, deadline, onWrite),
    close: async () => {
      await Promise.all([reads.destroy(), writes.destroy()]);
    },
  };
}

function call(agent: Agent, request: Request, deadline: Deadline, onWrite?: () => void): Promise<Outcome> {
  return new Promise((resolve) => {
    let written: Dispatcher.DispatchController | undefined;
    let head: Pick<Answer, 'status' | 'headers'> = { status: 0, headers: {} };
    let ended = false;
    let size = 0;
    const chunks: Buffer[] = [];

    function end(outcome: Outcome): void {
      ended = true;
      clearTimeout(timer);
      resolve(outcome);
    }

    function fail(reason: string): void {
      if (ended) return;
      end({ kind: written ? 'unknown' : 'never-left', reason });
      written?.abort(new Error(reason));
    }

    // The extra turn lets a process that wakes from a freeze read an answer that is already there.
    const timer = setTimeout(
      () => setImmediate(fail, written ? 'no answer in time' : 'could not connect in time'),
      deadline.endBy - Date.now(),
    );

    agent.dispatch(toOptions(request), {
      // Runs on a connected socket, in the same turn as the write.
      onRequestStart(controller) {
        if (ended || Date.now() > deadline.writeBy) return controller.abort(new Error('too late to send'));
        written = controller;
        onWrite?.();
      },
      onResponseStart(_, status, headers) {
        head = { status, headers };
      },
      onResponseData(_, chunk) {
        size += chunk.length;
        if (size > MAX_ANSWER_BYTES) fail('the answer is larger than 16 MiB');
        else chunks.push(chunk);
      },
      onResponseEnd: () =>
        end({ kind: 'answered', ...head, text: new TextDecoder().decode(Buffer.concat(chunks)) }),
      onResponseError: (_, error) => fail(describeError(error)),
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
export function failureOf(outcome: Outcome): string {
  return outcome.kind === 'answered' ? `HTTP ${outcome.status}` : outcome.reason;
}

/** `Retry-After`, in seconds or as a date, as a wait of at most an hour. */
export function retryAfterMs({ headers }: Answer): number | undefined {
  const value = String(headers['retry-after'] ?? '').trim();
  const wait = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return wait > 0 ? Math.min(wait, 3_600_000) : undefined;
}
