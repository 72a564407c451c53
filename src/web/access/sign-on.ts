import type { CookieOptions, Express, Request, Response } from 'express';
import * as oidc from 'openid-client';
import { z } from 'zod';
import type { SignOn } from '../../platform/config/web.ts';
import type { Context } from '../../platform/context.ts';
import { Problem } from '../../platform/http/problem.ts';
import { signOnNames } from '../../platform/people.ts';
import {
  askAsClient,
  CALLBACK_PATH,
  describeSignOnError,
  discoverProvider,
  type Provider,
} from '../../platform/sign-on.ts';
import { excerpt } from '../../platform/text.ts';
import { MINUTE } from '../../platform/time.ts';
import { link } from '../../ui/page.ts';
import { toProblem } from '../errors.ts';
import { cookieOf, cookieOptions, ownPath } from './browser.ts';
import { admit } from './login.ts';
import { loginPage } from './pages.tsx';
import { speaksOfEmail, vouchedEmail } from './vouched-email.ts';

// OpenID Connect's code flow. What the callback must match waits in a cookie, so any web process can take it.

const START_PATH = '/console/login/sso';
const ATTEMPT_COOKIE = 'vigia_sign_on';
const ATTEMPT_LASTS = 15 * MINUTE;

// A cookie holds 4 KB.
const LONGEST_BACK = 2000;

const attemptSchema = z.object({
  state: z.string(),
  nonce: z.string(),
  verifier: z.string(),
  back: z.string(),
});

type Attempt = z.infer<typeof attemptSchema>;

const REFUSALS = {
  stale: () =>
    new Problem(400, 'invalid-request', {
      en: 'That login took too long, or began in another window. Try again.',
      ptBR: 'Essa entrada demorou demais, ou começou em outra janela. Tente de novo.',
    }),
  cancelled: () =>
    new Problem(401, 'unauthorized', {
      en: 'The login with your company account was cancelled or refused.',
      ptBR: 'A entrada com a conta da empresa foi cancelada ou recusada.',
    }),
  unverified: () =>
    new Problem(403, 'forbidden', {
      en: 'That account has no verified e-mail address, so it cannot be let in. Use an account that the company manages.',
      ptBR: 'Essa conta não tem um e-mail verificado, e por isso não pode entrar. Use uma conta administrada pela empresa.',
    }),
  unknown: (email: string) =>
    new Problem(403, 'forbidden', {
      en: `${email} has no access to Vigia. Ask an administrator for a role.`,
      ptBR: `${email} não tem acesso ao Vigia. Peça um papel a um administrador.`,
    }),
  failed: () =>
    new Problem(502, 'sign-on-failed', {
      en: 'The login with a company account is not working now. The log has the cause.',
      ptBR: 'A entrada com a conta da empresa não está funcionando agora. A causa está no log.',
    }),
};

export function mountSignOn(app: Express, ctx: Context, signOn: SignOn): void {
  const { settings, log } = ctx;
  const originOf = (request: Request): string =>
    settings.web.publicUrl ?? `${request.protocol}://${request.host}`;
  const attemptCookie = (request: Request): CookieOptions => ({
    ...cookieOptions(request, settings),
    path: START_PATH,
  });

  // Asked at each login and never at start, so a provider that is down stops nothing else, and is seen to be down.
  let discovering: Promise<Provider> | undefined;
  function provider(): Promise<Provider> {
    discovering ??= discoverProvider(signOn).finally(() => {
      discovering = undefined;
    });
    return discovering;
  }

  function providerFailed(error: unknown): never {
    log.warn({ reason: describeSignOnError(error) }, 'single sign-on failed');
    const isCancelled = error instanceof oidc.AuthorizationResponseError && error.error === 'access_denied';
    throw isCancelled ? REFUSALS.cancelled() : REFUSALS.failed();
  }

  function refuse(response: Response, error: unknown, back: string): void {
    const { status, words } = toProblem(error, log);
    response.status(status).send(loginPage(settings, { back, refusal: words, asksAnew: status === 403 }));
  }

  async function authorizationUrl(request: Request, { state, nonce, verifier }: Attempt): Promise<URL> {
    const [config] = await provider();
    return oidc.buildAuthorizationUrl(config, {
      redirect_uri: originOf(request) + CALLBACK_PATH,
      scope: 'openid email',
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      ...('anew' in request.query && { prompt: 'login' }),
    });
  }

  async function emailOf(request: Request, { state, nonce, verifier }: Attempt): Promise<string | undefined> {
    const known = await provider();
    const url = new URL(originOf(request) + CALLBACK_PATH);
    url.search = new URL(request.originalUrl, url).search;
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const tokens = await askAsClient(known, (config) => oidc.authorizationCodeGrant(config, url, checks));
    const claims = tokens.claims() as oidc.IDToken;
    // Some providers put the address in the ID token, and others give it only when asked.
    return vouchedEmail(
      claims.iss,
      speaksOfEmail(claims) ? claims : await oidc.fetchUserInfo(known[0], tokens.access_token, claims.sub),
    );
  }

  function nameOf(email: string | undefined): string {
    // Only A to Z: `toLowerCase` alone would turn the Kelvin sign into someone else's "k".
    const name = email?.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
    if (name && signOnNames(settings.web).includes(name)) return name;
    log.warn({ email: name && excerpt(name, 100), isVerified: Boolean(name) }, 'single sign-on refused');
    throw name ? REFUSALS.unknown(excerpt(name, 100)) : REFUSALS.unverified();
  }

  app.get(START_PATH, async (request, response) => {
    const wanted = ownPath(request.query.back);
    const attempt = {
      state: oidc.randomState(),
      nonce: oidc.randomNonce(),
      verifier: oidc.randomPKCECodeVerifier(),
      back: wanted.length > LONGEST_BACK ? link('') : wanted,
    };
    try {
      const url = await authorizationUrl(request, attempt).catch(providerFailed);
      const value = Buffer.from(JSON.stringify(attempt)).toString('base64url');
      response.cookie(ATTEMPT_COOKIE, value, { ...attemptCookie(request), maxAge: ATTEMPT_LASTS });
      response.redirect(303, url.href);
    } catch (error) {
      refuse(response, error, attempt.back);
    }
  });

  app.get(CALLBACK_PATH, async (request, response) => {
    const attempt = attemptOf(request);
    const back = ownPath(attempt?.back);
    try {
      if (!attempt || attempt.state !== request.query.state) throw REFUSALS.stale();
      response.clearCookie(ATTEMPT_COOKIE, attemptCookie(request));
      const name = nameOf(await emailOf(request, attempt).catch(providerFailed));
      await admit(ctx, { name, credential: { issuer: signOn.issuer }, back }, request, response);
    } catch (error) {
      refuse(response, error, back);
    }
  });
}

function attemptOf(request: Request): Attempt | undefined {
  try {
    const json = Buffer.from(cookieOf(request, ATTEMPT_COOKIE) ?? '', 'base64url').toString();
    return attemptSchema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}
