import * as oidc from 'openid-client';
import type { SignOn } from './config/web.ts';
import { describeError, excerpt } from './text.ts';

/** Where the provider sends a person back to, after PUBLIC_URL. */
export const CALLBACK_PATH = '/console/login/sso/callback';

const TIMEOUT_SECONDS = 5;

/** Reads the provider's description of itself. */
export function discoverProvider({ issuer, clientId, clientSecret }: SignOn): Promise<oidc.Configuration> {
  const authenticate: oidc.ClientAuth = (server, ...request) => {
    // Providers disagree on how a secret is escaped in HTTP Basic, so the form is used where it is offered.
    const takesForm = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    return (takesForm ? oidc.ClientSecretPost : oidc.ClientSecretBasic)(clientSecret)(server, ...request);
  };
  const url = new URL(issuer);
  return oidc.discovery(url, clientId, undefined, authenticate, {
    timeout: TIMEOUT_SECONDS,
    execute: [
      oidc.enableNonRepudiationChecks,
      ...(url.protocol === 'http:' ? [oidc.allowInsecureRequests] : []),
    ],
  });
}

/** The provider's error code, or the cause beneath "fetch failed". Never a token. */
export function describeSignOnError(error: unknown): string {
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError)
    return excerpt(error.error, 100);
  const { cause } = error as Error;
  return describeError(error) + (cause instanceof Error ? `: ${describeError(cause)}` : '');
}
