import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import basicAuth from 'basic-auth';
import type { Request, RequestHandler } from 'express';
import { Problem } from '../platform/problem.ts';
import type { Settings } from '../platform/settings.ts';
import { createLoginGuard } from './login-guard.ts';

const digest = (secret: string): Buffer => hash('sha256', secret, 'buffer');

/** Compares digests, and every one of them, so that the time taken says nothing about any secret. */
function matcher(secrets: readonly string[]): (offered: string | undefined) => boolean {
  const known = secrets.map(digest);
  return (offered) => {
    if (offered === undefined) return false;
    const candidate = digest(offered);
    return known.filter((secret) => timingSafeEqual(secret, candidate)).length > 0;
  };
}

function bearerOf(request: IncomingMessage): string | undefined {
  return /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
}

function unauthorized(detail: string): Problem {
  return new Problem(401, 'unauthorized', detail);
}

/** Never rate-limited: a refusal that reached PIED could switch the webhook off. */
export function piedGuard({
  pied,
}: Settings): (request: IncomingMessage, secretInPath: string | undefined) => boolean {
  const isSecret = matcher(pied.webhookSecrets);
  return (request, secretInPath) => isSecret(secretInPath) || isSecret(bearerOf(request));
}

export function requireShop({ shop }: Settings): RequestHandler {
  const isToken = matcher(shop.token ? [shop.token] : []);
  return (request, response, next) => {
    if (isToken(bearerOf(request))) return next();
    response.set('WWW-Authenticate', 'Bearer');
    throw unauthorized('The API token is missing or wrong.');
  };
}

/** Leaves the operator's name in `response.locals.caller`. */
export function requireOperator({ web }: Settings): RequestHandler {
  const isLogin = matcher(web.operators.map(({ name, password }) => `${name}:${password}`));
  const guard = createLoginGuard();

  return async (request, response, next) => {
    const login = basicAuth(request);
    const offered = login && `${login.name}:${login.pass}`;
    const valid = isLogin(offered);
    if (offered) await guard(request.ip ?? '', valid ? undefined : digest(offered).toString('hex'), response);
    if (!login || !valid) {
      response.set('WWW-Authenticate', 'Basic realm="Vigia", charset="UTF-8"');
      throw unauthorized('Log in as one of OPERATORS.');
    }
    if (!['GET', 'HEAD'].includes(request.method) && isCrossSite(request, web.publicUrl)) {
      throw new Problem(403, 'cross-site', 'A write must come from a page of this site.');
    }
    response.locals.caller = login.name;
    response.set('Cache-Control', 'no-store');
    next();
  };
}

// A browser sends the Basic login along with any site's form. A script sends neither header.
function isCrossSite(request: Request, publicUrl: string | undefined): boolean {
  const { origin, host, 'sec-fetch-site': site } = request.headers;
  if (site !== undefined) return site !== 'same-origin' && site !== 'none';
  if (origin === undefined) return false;
  return URL.parse(origin)?.host !== host && origin !== URL.parse(publicUrl ?? '')?.origin;
}
