import { STATUS_CODES } from 'node:http';
import type { ErrorRequestHandler } from 'express';
import { isUnavailable } from '../platform/database.ts';
import type { Log } from '../platform/log.ts';
import { Problem } from '../platform/problem.ts';

export function answerWithProblem(log: Log): ErrorRequestHandler {
  return (error, _request, response, _next) => {
    const { status, slug, message, extra } = toProblem(error, log);
    if (response.headersSent) return void response.destroy();
    response
      .status(status)
      .type('application/problem+json')
      .json({
        type: `urn:vigia:problem:${slug}`,
        title: STATUS_CODES[status],
        status,
        detail: message,
        ...extra,
      });
  };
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
