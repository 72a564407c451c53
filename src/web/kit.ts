import express, { type Response } from 'express';
import { languageOf } from '../platform/language.ts';
import { may, type Operator, requireRole } from '../platform/roles.ts';
import type { Runtime } from '../ports/runtime.ts';
import { formOf, requireShownTo } from '../ui/form.ts';
import type { Kit } from '../ui/kit.ts';
import { render } from '../ui/layout.tsx';
import { link, type Notice, type RefusedForm } from '../ui/page.ts';
import { takeNotice } from '../ui/presses.ts';
import { ownPath } from './access/browser.ts';
import { withoutBlanks } from './api.ts';

/** The query parameter that carries a notice's ticket. */
export const TICKET = 'notice';

export function kitOf(ctx: Runtime): Kit {
  const language = languageOf(ctx.settings);
  const pages = express.Router();
  const operatorOf = (response: Response): Operator => response.locals.operator as Operator;
  const show: Kit['show'] = (response, visit, view) => void response.send(render(visit, view, ctx.features));
  const visitOf: Kit['visitOf'] = (request, response, here = consolePath(request.originalUrl)) => ({
    ...language,
    settings: ctx.settings,
    now: ctx.now(),
    operator: operatorOf(response).name,
    may: (role) => may(operatorOf(response), role),
    shows: (wing) => !(response.locals.hiddenWings as unknown[]).includes(wing),
    hasSession: response.locals.hasSession === true,
    notice: response.locals.notice as Notice | undefined,
    mistakenForm: response.locals.mistakenForm as string | undefined,
    refused: response.locals.refused as RefusedForm | undefined,
    here,
    params: request.params,
    query: withoutBlanks(request.query),
  });

  return {
    pages,
    visitOf,
    show,
    operatorOf,
    readForm: [
      express.urlencoded({ limit: 64 * 1024 }),
      (request, response, next) => {
        const fields = formOf(request);
        const { form: id, reason, shownTo } = fields;
        // A press that works leads to another request, so only a refusal shows this.
        if (typeof id === 'string' && typeof reason === 'string')
          response.locals.refused = { id, reason, fields };
        requireShownTo(operatorOf(response).name, shownTo);
        next();
      },
    ],
    page(path, page, role = 'viewer') {
      pages.get(link(path), async (request, response) => {
        requireRole(operatorOf(response), role);
        const ticket = request.query[TICKET];
        if (typeof ticket === 'string') response.locals.notice = await takeNotice(ctx.db, ticket);
        const visit = visitOf(request, response, consolePath(request.url));
        show(response, visit, await page(ctx, visit));
      });
    },
  };
}

/** A path of the console, without its one-time notice. Anything else is the home page. */
export function consolePath(address: unknown): string {
  const url = new URL(ownPath(address), 'http://vigia');
  if (!url.pathname.startsWith(link(''))) return link('');
  url.searchParams.delete(TICKET);
  return url.pathname + url.search;
}
