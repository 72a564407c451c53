import { randomUUID } from 'node:crypto';
import type { ErrorRequestHandler, Express, RequestHandler } from 'express';
import { z } from 'zod';
import { closedCard } from '../cases/pages/cases.tsx';
import { hasActedSince } from '../platform/history/audit.ts';
import { Problem, parseInput, wrongState } from '../platform/http/problem.ts';
import { optionalReasonBody } from '../platform/http/route.ts';
import { requireRole } from '../platform/roles.ts';
import type { Runtime } from '../ports/runtime.ts';
import { formOf, noReason, type Outcome, type Post } from '../ui/form.ts';
import type { Kit } from '../ui/kit.ts';
import { link, type Notice, type Visit } from '../ui/page.ts';
import { pressOnce } from '../ui/presses.ts';
import { consolePath, TICKET } from './kit.ts';

const versionField = z.coerce.number().int().optional();

/** A press that works leads back to its page with a notice. One that is refused shows that page as it stands now. */
export function mountPost(
  app: Express,
  ctx: Runtime,
  kit: Kit,
  { path, role, reason: need, run }: Post,
): void {
  const press: RequestHandler = async (request, response) => {
    const form = formOf(request);
    const back = consolePath(form.back);
    const who = kit.operatorOf(response);
    const visit = kit.visitOf(request, response, back);
    requireRole(who, role);
    const typed = typeof form.reason === 'string' ? form.reason.trim() : form.reason;
    const { reason } = parseInput(optionalReasonBody, typed ? { reason: typed } : {});
    if (!reason && need !== 'optional') throw noReason(request, response);
    const action = { operator: who.name, reason, version: parseInput(versionField, form.version, 'version') };

    // A script's form has no mark of its page, and is never taken for a repeat.
    const identity = [who.name, request.path, form, form.view ?? randomUUID()];
    const ticket = await pressOnce(ctx, identity, async () =>
      noticeOf(ctx, visit, await run(ctx, { params: request.params, form, action, who, language: visit })),
    );
    response.redirect(303, `${back}${back.includes('?') ? '&' : '?'}${TICKET}=${ticket}`);
  };
  app.post(link(path), ...kit.readForm, press, showRefusal(ctx, kit));
}

/** Good news is given only of what the audit holds, whichever feature worded it. */
async function noticeOf(ctx: Runtime, visit: Visit, outcome: Outcome): Promise<Notice> {
  const notice = worded(visit, outcome);
  if (notice.tone === 'good' && !(await hasActedSince(ctx.db, visit.operator, visit.now)))
    throw wrongState({ en: 'That changed nothing.', ptBR: 'Isso não mudou nada.' });
  return notice;
}

function worded({ say, time, now }: Visit, outcome: Outcome): Notice {
  if (!outcome) {
    const words = say(
      `At ${time(now)} your action was recorded under your name.`,
      `Em ${time(now)} a sua ação foi registrada em seu nome.`,
    );
    return { tone: 'good', words };
  }
  if ('tone' in outcome) return outcome;
  if ('en' in outcome) return { tone: 'warn', words: say(outcome.en, outcome.ptBR) };
  const lead = say(
    `Done at ${time(now)}, and recorded under your name.`,
    `Feito em ${time(now)}, e registrado em seu nome.`,
  );
  return { tone: 'good', words: `${lead} ${outcome.done}` };
}

function showRefusal(ctx: Runtime, kit: Kit): ErrorRequestHandler {
  return async (problem: unknown, request, response, next) => {
    if (!(problem instanceof Problem) || problem.status >= 500) return next(problem);
    const form = formOf(request);
    const visit = kit.visitOf(request, response, consolePath(form.back));
    const words = visit.say(problem.words.en, problem.words.ptBR);
    response.status(problem.status).locals.notice = { tone: 'bad', words } satisfies Notice;
    if (visit.refused)
      response.locals.refused = { ...visit.refused, card: await closedCard(ctx, visit, form.case) };
    Object.assign(request, { method: 'GET', url: visit.here });
    kit.pages(request, response, () => {
      response.locals.notice = undefined;
      next(problem);
    });
  };
}
