import { type ServerResponse, STATUS_CODES } from 'node:http';
import type { ErrorRequestHandler } from 'express';
import { WEBHOOK } from '../orders/messages.ts';
import type { Context } from '../platform/context.ts';
import { isUnavailable } from '../platform/db/database.ts';
import { Problem } from '../platform/http/problem.ts';
import { languageOf } from '../platform/language.ts';
import type { Log } from '../platform/log.ts';
import { isFromProgram } from './access/tokens.ts';

/** An operator reads `detail` in the language of LOCALE. The shop, PIED and the acquirer get English. */
export function answerWithProblem({ settings, log }: Context): ErrorRequestHandler {
  const { say } = languageOf(settings);
  return (error, request, response, _next) => {
    if (response.headersSent) return void response.destroy();
    const problem = toProblem(error, (response.locals.log as Log | undefined) ?? log);
    const { en, ptBR } = problem.words;
    sendProblem(response, problem, isFromProgram(request) ? problem.message : say(en, ptBR));
  };
}

export function sendProblem(response: ServerResponse, problem: Problem, detail = problem.message): void {
  const { status, slug, extra } = problem;
  const body = { type: `urn:vigia:problem:${slug}`, title: STATUS_CODES[status], status, detail, ...extra };
  response.statusCode = status;
  response.setHeader('Content-Type', 'application/problem+json; charset=utf-8').end(JSON.stringify(body));
}

/** Express's own errors quote the path or the body, where secrets may stand, so their words are not used. */
export function toProblem(error: unknown, log: Log): Problem {
  if (error instanceof Problem) return error;
  const { status = 500, type, limit } = error as { status?: number; type?: string; limit?: number };
  if (status === 413) return new Problem(413, 'too-large', WEBHOOK.tooLarge({ limit: String(limit) }));
  if (type === 'entity.parse.failed')
    return new Problem(400, 'invalid-request', {
      en: 'The body is not a JSON object.',
      ptBR: 'O conteúdo enviado não é um objeto JSON.',
    });
  if (status < 500) return new Problem(status, 'invalid-request', WEBHOOK.unreadable());

  log.error({ err: error }, 'request failed');
  return isUnavailable(error)
    ? new Problem(503, 'unavailable', {
        en: 'The database is not answering, or takes no writes. Try again.',
        ptBR: 'O banco de dados não responde, ou não aceita gravações. Tente de novo.',
      })
    : new Problem(500, 'internal', {
        en: 'Something went wrong. The log has the cause.',
        ptBR: 'Algo deu errado. A causa está no log.',
      });
}
