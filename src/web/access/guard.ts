import basicAuth from 'basic-auth';
import type { Request, RequestHandler, Response } from 'express';
import type { Context } from '../../platform/context.ts';
import { Problem } from '../../platform/http/problem.ts';
import type { Text } from '../../platform/language.ts';
import { operatorNamed } from '../../platform/people.ts';
import { cookieOf, isRead, isRefresh, refuseCrossSite, SESSION_COOKIE, wantsPage } from './browser.ts';
import type { PasswordCheck } from './passwords.ts';
import { readSession } from './sessions.ts';

/** The one page at which a browser is asked for HTTP Basic. At the root, so that it then sends it everywhere. */
export const BASIC_LOGIN = '/basic-login';

export const SESSION_ENDED: Text = {
  en: 'Your session has ended. Log in again.',
  ptBR: 'Sua sessão terminou. Entre de novo.',
};

const NOTHING_DONE: Text = {
  en: 'Nothing was done, because you are not logged in. Log in, and then do it again.',
  ptBR: 'Nada foi feito, porque você não está conectado. Entre, e depois repita a ação.',
};

const LOG_IN: Text = {
  en: 'Log in as one of OPERATORS.',
  ptBR: 'Entre com um dos usuários de OPERATORS.',
};

/**
 * Lets in a session, or else HTTP Basic. It leaves the operator in `response.locals.operator`, and
 * in `hasSession` whether they can log out.
 */
export function requireOperator(ctx: Context, isPassword: PasswordCheck): RequestHandler {
  async function sessionName(request: Request): Promise<string | undefined> {
    const token = cookieOf(request, SESSION_COOKIE);
    if (!token) return undefined;
    // With Postgres down a session cannot be checked, but a Basic login can.
    return readSession(ctx, token, !isRefresh(request)).catch((error: unknown) =>
      basicAuth(request) ? undefined : Promise.reject(error),
    );
  }

  async function basicName(request: Request, response: Response): Promise<string | undefined> {
    const login = basicAuth(request);
    const isRight =
      login && (await isPassword({ name: login.name, password: login.pass }, request, response));
    return isRight ? login.name : undefined;
  }

  return async (request, response, next) => {
    response.set('Cache-Control', 'no-store');
    const wantsBasic = request.originalUrl === BASIC_LOGIN;
    const inSession = wantsBasic ? undefined : await sessionName(request);
    const name = inSession ?? (await basicName(request, response));
    if (name === undefined) {
      if (wantsBasic || !hasLoginPage(request))
        response.set('WWW-Authenticate', 'Basic realm="Vigia", charset="UTF-8"');
      throw new Problem(401, 'unauthorized', whyRefused(request));
    }
    refuseCrossSite(request, ctx.settings);
    response.locals.operator = operatorNamed(ctx.settings.web, name);
    response.locals.hasSession = inSession !== undefined;
    next();
  };
}

/** Whether this is a browser that logs in at the login page, and so should not be shown the Basic prompt. */
function hasLoginPage(request: Request): boolean {
  if (cookieOf(request, SESSION_COOKIE) || request.get('Vigia-Refresh')) return true;
  const isInConsole = /^\/((console|queues)([/?]|$)|\?|$)/i.test(request.originalUrl);
  return request.headers.referer !== undefined || (isInConsole && wantsPage(request));
}

function whyRefused(request: Request): Text {
  if (!hasLoginPage(request)) return LOG_IN;
  return isRead(request) ? SESSION_ENDED : NOTHING_DONE;
}
