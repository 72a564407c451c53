import type { CookieOptions, Request } from 'express';
import type { Settings } from '../../platform/config/settings.ts';
import { Problem } from '../../platform/http/problem.ts';

// What a request shows about the browser that sent it.

export const SESSION_COOKIE = 'vigia_session';

/** Vigia's cookies hold only base64url. */
export function cookieOf({ headers }: Request, name: string): string | undefined {
  return new RegExp(`(?:^|;) *${name}=([\\w-]+)`).exec(headers.cookie ?? '')?.[1];
}

/** Lax, so that a link in an alert opens with the session. */
export function cookieOptions({ secure, headers }: Request, { web }: Settings): CookieOptions {
  const isHttps = secure || (headers.origin ?? web.publicUrl ?? '').startsWith('https:');
  return { httpOnly: true, sameSite: 'lax', secure: isHttps };
}

export const isRead = ({ method }: Request): boolean => method === 'GET' || method === 'HEAD';

/** Whether a page is refreshing itself, with nobody's hand in it. Bull Board does so through its API. */
export function isRefresh(request: Request): boolean {
  return (
    request.get('Vigia-Refresh') !== undefined ||
    (isRead(request) && request.originalUrl.startsWith('/queues/api/'))
  );
}

/** Whether a person will see the answer as a page. */
export function wantsPage(request: Request): boolean {
  return request.get('Vigia-Refresh') === undefined && /\btext\/html\b/.test(request.headers.accept ?? '');
}

/** The path and query of an address. Anything odd is the console's home page, so no link can lead off the site. */
export function ownPath(address: unknown): string {
  const url = typeof address === 'string' ? URL.parse(address, 'http://vigia') : null;
  const isPlace =
    url && /^\/(console(?!\/log(in|out))|queues|v1|metrics|openapi\.json)(\/|$)/.test(url.pathname);
  return isPlace ? url.pathname + url.search : '/console';
}

export function refuseCrossSite(request: Request, { web }: Settings): void {
  if (isRead(request) || !isCrossSite(request, web.publicUrl)) return;
  throw new Problem(403, 'cross-site', {
    en: 'A write must come from a page of this site. Nothing was done.',
    ptBR: 'Uma alteração só pode partir de uma página deste site. Nada foi feito.',
  });
}

// A browser sends the Basic login along with any site's form. A script sends neither header.
function isCrossSite(request: Request, publicUrl: string | undefined): boolean {
  const { origin, host, 'sec-fetch-site': site } = request.headers;
  if (site !== undefined) return site !== 'same-origin' && site !== 'none';
  if (origin === undefined) return false;
  return URL.parse(origin)?.host !== host && origin !== URL.parse(publicUrl ?? '')?.origin;
}
