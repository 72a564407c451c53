import type { IncomingMessage, ServerResponse } from 'node:http';
import { unescape } from 'node:querystring';
import express from 'express';
import type { Ingress } from '../orders/inbox/ingress.ts';
import { WEBHOOK } from '../orders/messages.ts';
import type { Context } from '../platform/context.ts';
import { inUtf8 } from '../platform/http/charset.ts';
import { Problem } from '../platform/http/problem.ts';
import type { Endpoint } from '../platform/http/route.ts';
import { SECOND } from '../platform/time.ts';
import { spanOfRequest, traceparentOf } from '../work/trace.ts';
import { piedGuard } from './access/tokens.ts';
import { sendProblem, toProblem } from './errors.ts';
import { createRoom } from './room.ts';

export const PIED_WEBHOOK: Endpoint = {
  method: 'post',
  path: '/webhooks/pied',
  caller: 'pied',
  summary:
    'Store any body of up to 1 MiB. The secret is a bearer token, or ends the path as `/:secret`. It answers 503 if neither store takes the body, and is never rate-limited',
};

const METHOD = PIED_WEBHOOK.method.toUpperCase();
const PATH = new RegExp(`^${PIED_WEBHOOK.path}(?:/([^/?]+))?/?(?:\\?|$)`, 'i');
const MAX_BODY_BYTES = 1024 * 1024;
const SMALL_BYTES = 32 * 1024;
const REQUEST_BYTES = 4096;

// Heroku's router gives a request 30 seconds.
const IN_FLIGHT = { size: 8 * MAX_BODY_BYTES, waiters: 500, waitMs: 20 * SECOND };

// A sender that stops halfway must not keep others waiting.
const READ_WITHIN = 10 * SECOND;

const COMPRESSED = /^(gzip|deflate|br)$/i;
const NO_BYTES = Buffer.alloc(0);

type WebhookRequest = IncomingMessage & { body?: Buffer | undefined };

/** Gives whether the request was its own. */
type WebhookRoute = (request: WebhookRequest, response: ServerResponse) => boolean;

/**
 * Checks the secret, keeps the body as UTF-8 and answers. It parses nothing, and stands in front of Express,
 * whose routing costs more than the write: PIED switches off a webhook that answers slowly.
 */
export function webhookRoute({ settings, log }: Context, ingress: Ingress): WebhookRoute {
  const isPied = piedGuard(settings);
  const readBody = express.raw({ type: () => true, limit: MAX_BODY_BYTES });

  // Apart, so that a flood of large bodies keeps no ordinary webhook waiting. One that waits is not yet read.
  const [small, large] = [createRoom(IN_FLIGHT), createRoom(IN_FLIGHT)];

  async function keep(request: WebhookRequest, response: ServerResponse): Promise<void> {
    const traceparent = traceparentOf(spanOfRequest(PIED_WEBHOOK.path, request, response));
    const isCompressed = COMPRESSED.test(request.headers['content-encoding'] ?? '');
    // Some senders name a character set here. Whatever it says, the bytes are kept.
    if (!isCompressed) request.headers['content-encoding'] = undefined;
    const stated = isCompressed ? Number.NaN : Number(request.headers['content-length']);
    const bytes = stated <= MAX_BODY_BYTES ? stated + REQUEST_BYTES : MAX_BODY_BYTES;

    const release = await (bytes <= SMALL_BYTES ? small : large).take(bytes);
    if (!release) return refuse(response, new Problem(503, 'unavailable', WEBHOOK.tooMany()));
    try {
      const problem = await read(request, response);
      if (problem) return refuse(response, problem);
      const body = inUtf8(request.body ?? NO_BYTES, request.headers['content-type']);
      request.body = undefined;
      release(Math.min(body.length + REQUEST_BYTES, bytes));
      if (await ingress.keep(body, traceparent)) response.end();
      else sendProblem(response, new Problem(503, 'unavailable', WEBHOOK.notStored()));
    } finally {
      release();
    }
  }

  async function read(request: WebhookRequest, response: ServerResponse): Promise<Problem | undefined> {
    const timer = setTimeout(() => request.complete || request.destroy(), READ_WITHIN);
    const error = await new Promise((resolve) => readBody(request, response, resolve));
    clearTimeout(timer);
    // With the connection closed, the parser reads nothing and reports no error.
    if (!request.body && !request.socket.readable)
      return new Problem(400, 'invalid-request', WEBHOOK.cutShort());
    return error ? toProblem(error, log) : undefined;
  }

  function refuse(response: ServerResponse, problem: Problem): void {
    ingress.noteRefusal(problem);
    sendProblem(response, problem);
  }

  return (request, response) => {
    const match = request.method === METHOD && PATH.exec(request.url ?? '');
    if (!match) return false;
    if (isPied(request, match[1] && unescape(match[1]))) void keep(request, response);
    else sendProblem(response, new Problem(401, 'unauthorized', 'The webhook secret is missing or wrong.'));
    return true;
  };
}
