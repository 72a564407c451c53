import { LOGIN } from '../../sandbox/world.ts';
import { eventually } from './eventually.ts';

export const basic = (login) => `Basic ${Buffer.from(login).toString('base64')}`;

/** Vigia as its callers see it. */
export function clientOf(url, { pied }) {
  async function request(method, path, { body, headers } = {}) {
    const response = await fetch(url + path, {
      method,
      body: typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body,
      headers: Object.entries({ authorization: basic(LOGIN), ...headers }).filter(([, value]) => value),
      redirect: 'manual',
    });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return {
      status: response.status,
      headers: response.headers,
      text,
      json: isJson ? JSON.parse(text) : undefined,
    };
  }

  const get = async (path) => (await request('GET', path)).json;
  const openCases = async (subject) =>
    (await get('/v1/cases?status=open&limit=500')).items.filter(
      (found) => !subject || found.subject === subject,
    );

  const client = {
    url,
    request,
    get,
    post: (path, body = { reason: 'a test' }) => request('POST', path, { body }),
    webhook: (body, secret = pied.webhook.secret) =>
      request('POST', '/webhooks/pied', { body, headers: { authorization: `Bearer ${secret}` } }),
    order: (code) => get(`/v1/orders/${encodeURIComponent(code)}`),
    orderReaches: (code, state) => reaches(() => client.order(code), state),
    statesOf: async (code) => (await client.order(code)).history.map(({ to }) => to),
    openCases,
    caseOpens: (kind, subject) =>
      eventually(async () => (await openCases(subject)).find((found) => found.kind === kind) ?? false),
  };
  return client;
}

function reaches(read, state) {
  return eventually(async () => {
    const found = await read();
    if (found.state === state) return found;
    throw new Error(`Not ${state}: ${JSON.stringify(found)}`);
  });
}
