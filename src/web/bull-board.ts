import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import type { BoardHooks, HookContext } from '@bull-board/api/typings/app';
import { ExpressAdapter } from '@bull-board/express';
import type { ErrorRequestHandler, Express, RequestHandler } from 'express';
import { QUEUE_DESCRIPTIONS, QUEUE_NAMES } from '../../queues/names.ts';
import type { Context } from '../platform/context.ts';
import { postgresProblem } from '../platform/db/database.ts';
import { recordDeed } from '../platform/history/audit.ts';
import { Problem } from '../platform/http/problem.ts';
import { type Language, languageOf } from '../platform/language.ts';
import { may, type Operator, requireRole } from '../platform/roles.ts';
import { SECOND } from '../platform/time.ts';
import { link } from '../ui/page.ts';
import { isRead } from './access/browser.ts';
import { toProblem } from './errors.ts';

const BASE_PATH = '/queues';

// Bull Board's hooks see only the request, so the name travels in a header that no caller's value survives in.
const OPERATOR_HEADER = 'vigia-operator';

/** Every role reads, and sees no buttons. An admin also writes, and each write goes in the audit. */
export function mountBullBoard(app: Express, ctx: Context, operator: RequestHandler): void {
  const language = languageOf(ctx.settings);
  const [full, readOnly] = [board(ctx, language, false), board(ctx, language, true)];

  const serve: RequestHandler = async (request, response, next) => {
    const person = response.locals.operator as Operator;
    if (!isRead(request)) {
      requireRole(person, 'admin');
      await requireAudit(ctx);
      request.headers[OPERATOR_HEADER] = person.name;
    }
    (may(person, 'admin') ? full : readOnly)(request, response, next);
  };

  // Bull Board's page shows a refusal only if it has an `error`.
  const explain: ErrorRequestHandler = (error, _request, _response, next) => {
    const { status, slug, words } = toProblem(error, ctx.log);
    next(new Problem(status, slug, words, { error: language.say(words.en, words.ptBR) }));
  };
  app.use(BASE_PATH, operator, serve, explain);
}

function board(ctx: Context, { say }: Language, isReadOnly: boolean): RequestHandler {
  const serverAdapter = new ExpressAdapter().setBasePath(BASE_PATH);
  const miscLinks = [
    { text: 'Console', url: link('') },
    { text: say('Log out', 'Sair'), url: link('/logout') },
  ];
  createBullBoard({
    serverAdapter,
    queues: QUEUE_NAMES.map(
      (name) =>
        // Every other job can be lost without harm. A spooled webhook is the only copy.
        new BullMQAdapter(ctx.queues[name], {
          description: QUEUE_DESCRIPTIONS[name],
          readOnlyMode: isReadOnly || name === 'spool',
        }),
    ),
    options: {
      uiConfig: { boardTitle: 'Vigia', miscLinks, locale: { lng: say('en-US', 'pt-BR') } },
      handlerHooks: auditing(ctx),
    },
  });
  return serverAdapter.getRouter() as RequestHandler;
}

async function requireAudit({ db }: Context): Promise<void> {
  if (!(await postgresProblem(db, 5 * SECOND))) return;
  throw new Problem(503, 'unavailable', {
    en: 'Nothing was done, because the database cannot record it in the audit now.',
    ptBR: 'Nada foi feito, porque o banco de dados não pode registrar isso na auditoria agora.',
  });
}

/** A write is logged before it is tried, and goes in the audit once Bull Board has taken it. */
function auditing({ db, now, log }: Context): BoardHooks {
  const operatorOf = ({ request }: HookContext): string => String(request.headers[OPERATOR_HEADER]);
  return {
    before(call) {
      if (call.method !== 'get')
        log.info({ operator: operatorOf(call), write: subjectOf(call) }, 'Bull Board action');
    },
    async after(call, result) {
      if (call.method === 'get' || (result.status ?? 200) >= 300) return result;
      await recordDeed(
        { db, now: now() },
        { entity: 'queue', action: 'bull-board', subject: subjectOf(call), operator: operatorOf(call) },
      );
      return result;
    },
  };
}

/** The write's verb, its queue, and any job or list: `pause dispatch`, `retry dispatch 17`, `clean pied failed`. */
function subjectOf({ route, request }: HookContext): string {
  const { queueName = '*', ...others } = request.params as Record<string, string>;
  const verb = route.split('/').filter((part, index) => index > 2 && !part.startsWith(':'));
  return [verb.join('-'), queueName, ...Object.values(others)].join(' ');
}
