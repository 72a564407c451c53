import type { Express, RequestHandler } from 'express';
import type { Context } from '../../platform/context.ts';
import { link } from '../../ui/page.ts';
import { BASIC_LOGIN, requireOperator } from './guard.ts';
import { mountLogin } from './login.ts';
import { createPasswordCheck } from './passwords.ts';
import { mountSignOn } from './sign-on.ts';

/** Mounts the ways to log in and out, and gives the guard for everything else that operators use. */
export function mountAccess(app: Express, ctx: Context): RequestHandler {
  const { signOn } = ctx.settings.web;
  const isPassword = createPasswordCheck(ctx);
  const operator = requireOperator(ctx, isPassword);

  app.use([link('/login'), link('/logout')], (_, response, next) => {
    response.set('Cache-Control', 'no-store');
    next();
  });
  mountLogin(app, ctx, isPassword);
  if (signOn) mountSignOn(app, ctx, signOn);
  app.get(BASIC_LOGIN, operator, (_, response) => response.redirect(303, link('')));
  return operator;
}
