import basicAuth from 'basic-auth';
import express, { type Express, type Request, type Response } from 'express';
import { z } from 'zod';
import type { Context } from '../../platform/context.ts';
import { Problem } from '../../platform/http/problem.ts';
import type { Text } from '../../platform/language.ts';
import { link } from '../../ui/page.ts';
import { toProblem } from '../errors.ts';
import { cookieOf, cookieOptions, ownPath, refuseCrossSite, SESSION_COOKIE } from './browser.ts';
import { clientAddress } from './client-address.ts';
import { SESSION_ENDED } from './guard.ts';
import { loginPage, logoutPage } from './pages.tsx';
import type { PasswordCheck } from './passwords.ts';
import { type Credential, endSession, readSession, startSession } from './sessions.ts';

const field = z.string().catch('');
const loginForm = z.object({ name: field, password: field, back: field });

const WRONG_LOGIN: Text = { en: 'The name or the password is wrong.', ptBR: 'Usuário ou senha incorretos.' };

const LOGGED_OUT: Text = { en: 'You have logged out.', ptBR: 'Você saiu.' };

const BASIC_REMAINS: Text = {
  en: 'This browser also remembers a login from its own prompt. To end that one, close the browser.',
  ptBR: 'Este navegador também guarda um login feito na janela dele. Para encerrá-lo, feche o navegador.',
};

const NOT_RECORDED: Text = {
  en: 'This browser has left the session, but the database did not record that. The session will expire by itself.',
  ptBR: 'Este navegador saiu da sessão, mas o banco de dados não registrou a saída. A sessão vai expirar sozinha.',
};

/** Starts a session for someone who has shown who they are, and sends them on. */
export async function admit(
  ctx: Context,
  { name, credential, back }: { name: string; credential: Credential; back: string },
  request: Request,
  response: Response,
): Promise<void> {
  const entry = { name, credential, address: clientAddress(request) };
  const token = await startSession(ctx, entry, cookieOf(request, SESSION_COOKIE));
  response.cookie(SESSION_COOKIE, token, cookieOptions(request, ctx.settings)).redirect(303, back);
}

export function mountLogin(app: Express, ctx: Context, isPassword: PasswordCheck): void {
  const { settings, log } = ctx;

  app.get(link('/login'), async (request, response) => {
    const [back, token] = [ownPath(request.query.back), cookieOf(request, SESSION_COOKIE)];
    if (token && (await readSession(ctx, token, true))) return response.redirect(303, back);
    const hasLeft = 'out' in request.query;
    const farewell = basicAuth(request) ? BASIC_REMAINS : LOGGED_OUT;
    const news = hasLeft ? farewell : token === undefined ? undefined : SESSION_ENDED;
    response.send(loginPage(settings, { back, news, asksAnew: hasLeft }));
  });

  app.post(link('/login'), express.urlencoded({ limit: 16 * 1024 }), async (request, response) => {
    refuseCrossSite(request, settings);
    const form = loginForm.parse(request.body ?? {});
    // A phone's keyboard adds a space after a word.
    const [name, password, back] = [form.name.trim(), form.password, ownPath(form.back)];
    try {
      if (!(await isPassword({ name, password }, request, response)))
        throw new Problem(401, 'unauthorized', WRONG_LOGIN);
      await admit(ctx, { name, credential: { password }, back }, request, response);
    } catch (error) {
      const { status, words } = toProblem(error, log);
      response.status(status).send(loginPage(settings, { back, name, refusal: words }));
    }
  });

  app.get(link('/logout'), (_, response) => response.send(logoutPage(settings)));

  app.post(link('/logout'), async (request, response) => {
    refuseCrossSite(request, settings);
    const token = cookieOf(request, SESSION_COOKIE);
    response.clearCookie(SESSION_COOKIE, cookieOptions(request, settings));
    try {
      if (token) await endSession(ctx, token, clientAddress(request));
      response.redirect(303, link('/login', { out: '1' }));
    } catch (error) {
      const view = { back: link(''), refusal: NOT_RECORDED, asksAnew: true };
      response.status(toProblem(error, log).status).send(loginPage(settings, view));
    }
  });
}
