import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';
import { CALLBACK_PATH } from '../../src/platform/sign-on.ts';

const CLIENT = { client_id: 'vigia', client_secret: 'a-secret/with+signs' };

const FORM = `<!doctype html><form method="post"><label>Account <input name="account"></label>
  <button>Continue</button><button name="cancel" value="1">Cancel</button></form>`;

/**
 * A real OpenID provider on loopback. Its login page takes any address, and has verified each but those
 * that start with "unverified". `options` go to `oidc-provider`, but for `holdsTo`, which is the one way
 * in which the client may give its secret though the provider offers both.
 */
export async function startProvider(vigiaUrl, { holdsTo, ...options } = {}) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const issuer = `http://127.0.0.1:${port}`;
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
  const provider = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: [vigiaUrl + CALLBACK_PATH] }],
    jwks: { keys: [key] },
    cookies: { keys: ['a test'] },
    claims: { email: ['email', 'email_verified'] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, email) => ({
      accountId: email,
      claims: () => ({ sub: email, email, email_verified: !email.startsWith('unverified') }),
    }),
    ...options,
  });

  async function resultOf(form) {
    if (form.has('cancel')) return { error: 'access_denied' };
    const accountId = form.get('account');
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope('openid email');
    return { login: { accountId }, consent: { grantId: await grant.save() } };
  }

  const serve = provider.callback();
  async function answer(request, response) {
    const method = request.headers.authorization ? 'client_secret_basic' : 'client_secret_post';
    if (request.url === '/token' && holdsTo && method !== holdsTo)
      return response
        .writeHead(401, { 'content-type': 'application/json' })
        .end('{"error":"invalid_client"}');
    if (!request.url.startsWith('/interaction/')) return serve(request, response);
    if (request.method === 'GET') return response.setHeader('content-type', 'text/html').end(FORM);
    const result = await resultOf(new URLSearchParams(await text(request)));
    await provider.interactionFinished(request, response, result);
  }
  server.on('request', (request, response) => void answer(request, response));

  return {
    settings: {
      OIDC_ISSUER: issuer,
      OIDC_CLIENT_ID: CLIENT.client_id,
      OIDC_CLIENT_SECRET: CLIENT.client_secret,
    },
    start: () => once(server.listen(port, '127.0.0.1'), 'listening'),
    async stop() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
