import { type ServerResponse, STATUS_CODES } from 'node:http';
import type { ErrorRequestHandler } from 'express';
import { isUnavailable } from '../platform/database.ts';
import type { Log } from '../platform/log.ts';
import { Problem } from '../platform/problem.ts';

export function answerWithProblem(log: Log): ErrorRequestHandler {
  return (error, _request, response, _next) => {
    if (response.headersSent) response.destroy();
    else sendProblem(response, toProblem(error, log));
  };
}

export function sendProblem(response: ServerResponse, { status, slug, message, extra }: Problem): void {
  const body = {
    type: `urn:vigia:problem:${slug}`,
    title: STATUS_CODES[status],
    status,
    detail: message,
    ...extra,
  };
  response.statusCode = status;
  response.setHeader('Content-Type', 'application/problem+json; charset=utf-8').end(JSON.stringify(body));
}

/** Express's own errors quote the path or the body, where secrets may stand, so their words are not used. */
export function toProblem(error: unknown, log: Log): Problem {
  if (error instanceof Problem) return error;
  const { status = 500, type, limit } = error as { status?: number; type?: string; limit?: number };
  if (status === 413)
    return new Problem(413, 'too-large', `The body is larger than the limit of ${limit} bytes.`);
  if (type === 'entity.parse.failed')
    return new Problem(400, 'invalid-request', 'The body is not a JSON object.');
  if (status < 500) return new Problem(status, 'invalid-request', 'The request could not be read.');

  log.error({ err: error }, 'request failed');
  return isUnavailable(error)
    ? new Problem(503, 'unavailable', 'The database is not answering. Try again.')
    : new Problem(500, 'internal', 'Something went wrong. The log has the cause.');
}
