// An example connector for an ERP that logs in by OAuth 2, replaces its refresh token at each use, and lets the same
// customer be created twice. Its routes are modelled on Bling v3, but it has run only against a stand-in, NEVER AGAINST
// A REAL ERP, and its order has fewer fields than Bling asks for. Check each route and field in a trial account.
//
// ERP_URL                            the API's base, with no slash at its end
// ERP_CLIENT_ID, ERP_CLIENT_SECRET   your application's login
// ERP_REFRESH_TOKEN                  the first refresh token, which you get by authorizing the application

import { createHash } from 'node:crypto';

const SETTINGS = ['ERP_URL', 'ERP_CLIENT_ID', 'ERP_CLIENT_SECRET', 'ERP_REFRESH_TOKEN'];
const REFUSED =
  'The ERP refused the login. Check ERP_CLIENT_SECRET, or authorize Vigia again and set the new ERP_REFRESH_TOKEN';

/** @type {import('vigia/connector').ConnectorFactory} */
export default function oauthErp(tools) {
  const { env, call, lock } = tools;
  for (const name of SETTINGS) if (!env[name]) throw new Error(`${name} is not set`);
  const accessToken = sharedLogin(tools);

  const requestFor = (token, path, body) => ({
    method: body ? 'POST' : 'GET',
    url: env.ERP_URL + path,
    headers: { authorization: `Bearer ${token}` },
    body: body && JSON.stringify(body),
  });

  async function ask(path, body) {
    const token = await accessToken();
    const answer = await call(requestFor(token, path, body));
    return answer.status === 401 ? call(requestFor(await accessToken(token), path, body)) : answer;
  }

  async function search(path, query) {
    const found = dataOf(await ask(`${path}?${new URLSearchParams(query)}`));
    if (!Array.isArray(found)) throw new Error('The search gave no list');
    return found;
  }

  /** @param {import('vigia/connector').Party} customer */
  async function findOrCreate({ taxId, name, email }, preview) {
    const [known] = await search('/contatos', { numeroDocumento: taxId });
    if (known || preview) return { id: known?.id ?? '(new customer)' };
    const answer = await ask('/contatos', { numeroDocumento: taxId, nome: name, email });
    return answer.status === 400 ? { rejected: wordsOf(answer) } : { id: dataOf(answer).id };
  }

  return {
    async prepare(order, { preview }) {
      const { customer, items, totalCents } = order;
      if (!customer?.taxId) return { rejected: 'The customer has no CPF or CNPJ' };
      if (totalCents === null || items.some(({ quantity, unitCents }) => !quantity || unitCents === null))
        return { rejected: 'The order lacks its total, a quantity or a price' };

      // The search is inside the lock too. Otherwise two workers could both find nobody, and each create the customer.
      const { id, rejected } = await lock(`customer ${customer.taxId}`, () =>
        findOrCreate(customer, preview),
      );
      if (rejected) return { rejected };
      return { request: requestFor(await accessToken(), '/pedidos/vendas', saleOf(order, id)) };
    },

    readInsert(answer) {
      if (answer.status === 201) return { kind: 'inserted', erpId: String(dataOf(answer).id) };
      if (answer.status === 400) return { kind: 'rejected', words: wordsOf(answer) };
      // After a 401, the lookup that comes before the next insert renews the token.
      return { kind: [401, 429].includes(answer.status) ? 'turned-away' : 'unknown' };
    },

    async lookUp(code) {
      const sales = await search('/pedidos/vendas', { 'numerosLojas[]': code });
      if (sales.length === 0) return { kind: 'not-found' };
      const [{ id, total }] = sales;
      return { kind: 'found', erpId: String(id), copies: sales.length, totalCents: Math.round(100 * total) };
    },
  };
}

/**
 * One login for every worker and command. The function that it returns gives an access token, other than `refused`.
 * @param {import('vigia/connector').Tools} tools
 */
function sharedLogin({ env, call, store, lock }) {
  // The key follows the first token, so a new ERP_REFRESH_TOKEN begins a new login.
  const key = `login ${createHash('sha256').update(env.ERP_REFRESH_TOKEN).digest('hex')}`;
  const read = async () => JSON.parse((await store.get(key)) ?? '{}');

  async function renew(refreshToken = env.ERP_REFRESH_TOKEN) {
    // An ERP blocks a client that keeps failing, so a refused login is tried again only after a minute.
    if (Date.now() < Number(await store.get(`${key} refused at`)) + 60_000) throw new Error(REFUSED);
    const { status, text } = await call({
      method: 'POST',
      url: `${env.ERP_URL}/oauth/token`,
      headers: {
        authorization: `Basic ${btoa(`${env.ERP_CLIENT_ID}:${env.ERP_CLIENT_SECRET}`)}`,
        'content-type': 'application/x-www-form-urlencoded',
      },
      body: String(new URLSearchParams({ grant_type: 'refresh_token', refresh_token: refreshToken })),
    });
    if (status === 400 || status === 401) {
      await store.set(`${key} refused at`, String(Date.now()));
      throw new Error(REFUSED);
    }
    const given = status === 200 ? JSON.parse(text) : {};
    if (!given.access_token) throw new Error(`The login got HTTP ${status}, and no token`);

    // The old refresh token is spent, so the new one is stored before anything else can fail.
    const login = {
      accessToken: given.access_token,
      refreshToken: given.refresh_token ?? refreshToken,
      renewAt: Date.now() + 0.9 * 1000 * (given.expires_in ?? 3600),
    };
    await store.set(key, JSON.stringify(login));
    return login;
  }

  return async (refused) => {
    const isGood = ({ accessToken, renewAt }) => accessToken !== refused && Date.now() < renewAt;
    const seen = await read();
    if (isGood(seen)) return seen.accessToken;
    return lock('login', async () => {
      // Another process may have renewed it while this one waited for the lock.
      const latest = await read();
      return (isGood(latest) ? latest : await renew(latest.refreshToken)).accessToken;
    });
  };
}

function dataOf({ status, text }) {
  if (status !== 200 && status !== 201) throw new Error(`HTTP ${status}: ${text}`);
  return JSON.parse(text).data;
}

const wordsOf = ({ text }) => JSON.parse(text).error.description;

/** @param {import('vigia/connector').Order} order */
function saleOf({ code, items, freight, totalCents, pied }, customerId) {
  // The ERP adds up the sale itself, so whatever else is in PIED's total goes as a discount or a surcharge.
  const freightCents = freight?.priceCents ?? 0;
  const sum = items.reduce((cents, item) => cents + Math.round(item.quantity * item.unitCents), freightCents);
  return {
    numeroLoja: code,
    contato: { id: customerId },
    itens: items.map(({ sku, name, quantity, unitCents }) => ({
      codigo: sku,
      descricao: name,
      quantidade: quantity,
      valor: unitCents / 100,
    })),
    transporte: { frete: freightCents / 100 },
    desconto: { valor: Math.max(sum - totalCents, 0) / 100 },
    outrasDespesas: Math.max(totalCents - sum, 0) / 100,
    observacoes: pied?.notes ?? '',
  };
}
