import type { Request, Response } from 'express';
import { Problem } from '../platform/http/problem.ts';
import type { Action } from '../platform/http/route.ts';
import type { Language, Text } from '../platform/language.ts';
import type { Operator, OperatorRole } from '../platform/roles.ts';
import { excerpt } from '../platform/text.ts';
import type { Runtime } from '../ports/runtime.ts';
import type { Notice } from './page.ts';

export interface Press {
  params: object;
  form: Record<string, unknown>;
  action: Action;
  who: Operator;
  language: Language;
}

/**
 * Only a `Done` is called done. With nothing, the notice says only that the press was recorded. A `Text` was recorded,
 * and something still stands in its way.
 */
// biome-ignore lint/suspicious/noConfusingVoidType: an action whose result comes later gives nothing
export type Outcome = void | Done | Text | Notice;

/** What is true now, for the shell to put after "Done". */
export interface Done {
  done: string;
}

/** What one of the console's buttons does: the same as its twin in the API. */
export interface Post {
  path: string;
  role: OperatorRole;
  /** A reason is required unless this says otherwise. */
  reason?: 'optional';
  run: (ctx: Runtime, press: Press) => Promise<Outcome>;
}

export function formOf(request: Request): Record<string, unknown> {
  return (request.body as Record<string, unknown> | undefined) ?? {};
}

/** A browser has one login for all its tabs, so a page can outlast its operator. A script's form names nobody. */
export function requireShownTo(operator: string, shownTo: unknown): void {
  if (shownTo === undefined || shownTo === operator) return;
  const other = typeof shownTo === 'string' ? excerpt(shownTo, 100) : '?';
  throw new Problem(409, 'other-operator', {
    en: `Nothing was done: that page was shown to ${other}, and this browser is now logged in as ${operator}. If you are ${operator}, do it again. If not, log out and log in.`,
    ptBR: `Nada foi feito: aquela página foi mostrada a ${other}, e quem está conectado neste navegador agora é ${operator}. Se você é ${operator}, repita a ação. Se não, saia e entre de novo.`,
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
