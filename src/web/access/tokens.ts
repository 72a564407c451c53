import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Request, RequestHandler } from 'express';
import type { Settings } from '../../platform/config/settings.ts';
import { Problem } from '../../platform/http/problem.ts';

const digest = (secret: string): Buffer => hash('sha256', secret, 'buffer');

/** Compares digests, and every one of them, so that the time taken says nothing about any secret. */
export function secretCheck(secrets: readonly string[]): (offered: string | undefined) => boolean {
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

/** Whether it comes from the shop, an outside system or a health check, and so from no operator. */
export function isFromProgram(request: Request): boolean {
  return bearerOf(request) !== undefined || /^\/(webhooks\/|readyz)/.test(request.originalUrl);
}

/** Never rate-limited: a refusal that reached PIED could switch the webhook off. */
export function piedGuard({
  pied,
}: Settings): (request: IncomingMessage, secretInPath: string | undefined) => boolean {
  const isSecret = secretCheck(pied.webhookSecrets);
  return (request, secretInPath) => isSecret(secretInPath) || isSecret(bearerOf(request));
}

export function requireShop({ shop }: Settings): RequestHandler {
  const isToken = secretCheck(shop.tokens);
  return (request, response, next) => {
    if (isToken(bearerOf(request))) return next();
    response.set('WWW-Authenticate', 'Bearer');
    throw new Problem(401, 'unauthorized', 'The API token is missing or wrong.');
  };
}

/** The shop if the request has a Bearer token, and otherwise an operator. */
export function requireEither(shop: RequestHandler, operator: RequestHandler): RequestHandler {
  return (request, response, next) =>
    (bearerOf(request) === undefined ? operator : shop)(request, response, next);
}
