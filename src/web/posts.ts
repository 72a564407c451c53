import { randomUUID } from 'node:crypto';
import type { Express, NextFunction, Request, Response } from 'express';
import { z } from 'zod';
import { hasActedSince } from '../platform/history/audit.ts';
import { Problem, parseInput, wrongState } from '../platform/http/problem.ts';
import { optionalReasonBody } from '../platform/http/route.ts';
import { requireRole } from '../platform/roles.ts';
import type { Runtime } from '../ports/runtime.ts';
import { consolePath, type Kit, TICKET } from './kit.ts';
import { link, type Notice, type Visit } from '../ui/page.ts';
import type { Outcome, Post } from '../ui/form.ts';
import { pressOnce } from '../ui/presses.ts';

const versionField = z.coerce.number().int().optional();

export function formOf(request: Request): Record<string, unknown> {
  return (request.body as Record<string, unknown> | undefined) ?? {};
}

/** A press that works leads back to its page with a notice. One that is refused shows that page as it stands now. */
export function mountPost(
  app: Express,
  ctx: Runtime,
  kit: Kit,
  { path, role, needsReason, run }: Post,
): void {
  app.post(link(path), kit.readForm, async (request, response, next) => {
    const form = formOf(request);
    const back = consolePath(form.back);
    const who = kit.operatorOf(response);
    const visit = kit.visitOf(request, response, back);
    try {
      requireRole(who, role);
      const typed = typeof form.reason === 'string' ? form.reason.trim() : form.reason;
      const { reason } = parseInput(optionalReasonBody, typed ? { reason: typed } : {});
      if (needsReason && !reason) throw noReason(request, response);
      const action = {
        operator: who.name,
        reason,
        version: parseInput(versionField, form.version, 'version'),
      };

      // A script's form has no mark of its page, and is never taken for a repeat.
      const press = [who.name, request.path, form, form.view ?? randomUUID()];
      const ticket = await pressOnce(ctx, press, async () =>
        noticeOf(ctx, visit, await run(ctx, { params: request.params, form, action, who, language: visit })),
      );
      response.redirect(303, `${back}${back.includes('?') ? '&' : '?'}${TICKET}=${ticket}`);
    } catch (error) {
      if (!(error instanceof Problem) || error.status >= 500) throw error;
      const words = visit.say(error.words.en, error.words.ptBR);
      response.locals.notice = { tone: 'bad', words } satisfies Notice;
      showAgain(kit, back, error, request, response, next);
    }
  });
}

/** Also notes which form was sent, so that the page marks its field. */
export function noReason(request: Request, response: Response): Problem {
  response.locals.mistakenForm = formOf(request).form;
  return new Problem(400, 'invalid-request', {
    en: 'Give a reason. Nothing was done.',
    ptBR: 'Informe um motivo. Nada foi feito.',
  });
}

/** "Done" is said only of what the audit holds. */
async function noticeOf(
  ctx: Runtime,
  { say, time, operator, now }: Visit,
  outcome: Outcome,
): Promise<Notice> {
  if (outcome && 'tone' in outcome) return outcome;
  if (outcome) return { tone: 'warn', words: say(outcome.en, outcome.ptBR) };
  if (!(await hasActedSince(ctx.db, operator, now)))
    throw wrongState({ en: 'That changed nothing.', ptBR: 'Isso não mudou nada.' });
  return {
    tone: 'good',
    words: say(
      `Done at ${time(now)}, and recorded under your name.`,
      `Feito em ${time(now)}, e registrado em seu nome.`,
    ),
  };
}

function showAgain(
  kit: Kit,
  address: string,
  problem: Problem,
  request: Request,
  response: Response,
  next: NextFunction,
): void {
  response.status(problem.status);
  Object.assign(request, { method: 'GET', url: address });
  kit.pages(request, response, () => {
    response.locals.notice = undefined;
    next(problem);
  });
}
