import { randomUUID } from 'node:crypto';
import { LOGIN, SHOP_TOKEN } from '../../sandbox/world.ts';
import { eventually } from './eventually.ts';

export const basic = (login) => `Basic ${Buffer.from(login).toString('base64')}`;

export const paymentBody = (token, fields) => ({
  purchaseId: `cart-${randomUUID()}`,
  amountCents: 129_900,
  customer: { name: 'Cliente Exemplo' },
  card: { token, brand: 'Visa' },
  ...fields,
});

/** Vigia as its callers see it. Each of its waits goes through `until`. */
export function clientOf(url, { pied, erp }, { until = eventually, onRequest = () => {} } = {}) {
  async function request(method, path, { body, headers } = {}) {
    onRequest();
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

  const asShop = (method, path, body, headers) =>
    request(method, path, { body, headers: { authorization: `Bearer ${SHOP_TOKEN}`, ...headers } });

  const reaches = (read, state) =>
    until(async () => {
      const found = await read();
      if (found.state === state) return found;
      throw new Error(`Not ${state}: ${JSON.stringify(found)}`);
    });

  const client = {
    url,
    until,
    request,
    get,
    post: (path, body = { reason: 'a test' }) => request('POST', path, { body }),
    webhook: (body, secret = pied.webhook.secret) =>
      request('POST', '/webhooks/pied', { body, headers: { authorization: `Bearer ${secret}` } }),
    order: (code) => get(`/v1/orders/${encodeURIComponent(code)}`),
    orderReaches: (code, state) => reaches(() => client.order(code), state),
    statesOf: async (code) => (await client.order(code)).history.map(({ to }) => to),
    /** Waits until that many `orders` or `payments` are in a state. */
    countReaches: (what, state, count) =>
      until(
        async () => {
          const { total } = await get(`/v1/${what}?state=${state}&limit=1`);
          if (total !== count) throw new Error(`${total} ${what} are ${state}, not ${count}`);
        },
        40_000 + 50 * count,
      ),
    insertsOf: (code) => erp.calls.filter((call) => call.kind === 'insert' && call.code === code),
    asShop,
    upload: (body, query = '') => request('POST', `/v1/statements${query}`, { body }),
    /** Asks for a payment on one of the sandbox's cards. */
    submit: (token, fields, key = randomUUID()) =>
      asShop('POST', '/v1/payments', paymentBody(token, fields), { 'idempotency-key': key }),
    pay: async (token, fields) => (await client.submit(token, fields)).json,
    payment: ({ id }) => get(`/v1/payments/${id}/history`),
    paymentReaches: (payment, state) => reaches(() => client.payment(payment), state),
    stock: async (sku, onHand) =>
      (
        await asShop(
          onHand === undefined ? 'GET' : 'PUT',
          `/v1/stock/${sku}`,
          onHand === undefined ? undefined : { onHand },
        )
      ).json,
    openCases,
    caseOpens: (kind, subject) =>
      until(async () => (await openCases(subject)).find((found) => found.kind === kind) ?? false),
  };
  return client;
}
