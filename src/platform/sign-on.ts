import * as oidc from 'openid-client';
import type { SignOn } from './config/web.ts';
import { describeError, excerpt } from './text.ts';

/** Where the provider sends a person back to, after PUBLIC_URL. */
export const CALLBACK_PATH = '/console/login/sso/callback';

const TIMEOUT_SECONDS = 5;

/** The same provider, once for each way of giving the client's secret, in the order in which they are tried. */
export type Provider = [oidc.Configuration, oidc.Configuration?];

/** Reads the provider's description of itself. */
export async function discoverProvider({ issuer, clientId, clientSecret }: SignOn): Promise<Provider> {
  const url = new URL(issuer);
  const execute = [
    oidc.enableNonRepudiationChecks,
    ...(url.protocol === 'http:' ? [oidc.allowInsecureRequests] : []),
  ];
  const basic = await oidc.discovery(url, clientId, undefined, oidc.ClientSecretBasic(clientSecret), {
    timeout: TIMEOUT_SECONDS,
    execute,
  });
  const server = basic.serverMetadata();
  if (!server.token_endpoint_auth_methods_supported?.includes('client_secret_post')) return [basic];

  const form = new oidc.Configuration(server, clientId, undefined, oidc.ClientSecretPost(clientSecret));
  form.timeout = TIMEOUT_SECONDS;
  for (const setUp of execute) setUp(form);
  // Providers disagree on how a secret is escaped in HTTP Basic, so the form comes first.
  return [form, basic];
}

/**
 * A provider lists every way that it knows, and may hold each client to one of them without saying which. It checks the
 * client before the code, so a refusal of the client leaves the code unspent.
 */
export async function askAsClient<T>(
  [first, second]: Provider,
  ask: (config: oidc.Configuration) => Promise<T>,
): Promise<T> {
  try {
    return await ask(first);
  } catch (error) {
    if (second && refusesClient(error)) return ask(second);
    throw error;
  }
}

export function refusesClient(error: unknown): boolean {
  return (
    (error as { status?: number }).status === 401 ||
    (error instanceof oidc.ResponseBodyError && error.error.endsWith('_client'))
  );
}

/** The provider's error code, or the cause beneath "fetch failed". Never a token. */
export function describeSignOnError(error: unknown): string {
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError)
    return excerpt(error.error, 100);
  const { cause } = error as Error;
  return describeError(error) + (cause instanceof Error ? `: ${describeError(cause)}` : '');
}
