import { createFaults } from '../../../sandbox/faults.ts';
import { replying } from '../../../sandbox/server.ts';
import { AWKWARD, openBooks, startStandIn } from './stand-in.ts';

const failure = (status, type, description) => ({ status, body: { error: { type, description } } });
const listOf = (records) => ({
  status: 200,
  body: { data: records.map(({ id, body }) => ({ id, total: (body?.totalCents ?? 0) / 100 })) },
});
const created = ({ id }) => ({ status: 201, body: { data: { id } } });

/**
 * Bling's style, at its strictest. A refresh token works once, a refresh ends the last access token, and a spent
 * refresh token that comes again ends the whole login. The customer must exist first, and nothing keeps it unique.
 */
export async function startOauthErp() {
  const books = openBooks();
  const [refreshes, newCustomers] = [createFaults(), createFaults()];
  const client = { ERP_CLIENT_ID: 'vigia-app', ERP_CLIENT_SECRET: books.newSecret() };
  /** Each call for a token, as `renewed` or `refused`. */
  const logins = [];
  const spent = new Set();
  let [access, refresh] = [];

  /** A person authorizes the application. */
  function authorize() {
    [access, refresh] = [undefined, books.newSecret(AWKWARD)];
    return refresh;
  }

  function renew(headers, form) {
    const given = form.get('refresh_token');
    const isClient = headers.authorization === `Basic ${btoa(Object.values(client).join(':'))}`;
    const isForm = headers['content-type'] === 'application/x-www-form-urlencoded';
    const isGood = isClient && isForm && form.get('grant_type') === 'refresh_token' && given === refresh;
    logins.push(isGood ? 'renewed' : 'refused');
    if (!isClient) return failure(401, 'invalid_client', `Cliente inválido: ${headers.authorization}`);
    if (spent.has(given)) [access, refresh] = [];
    if (!isGood) return failure(400, 'invalid_grant', `Token inválido: ${given}`);
    spent.add(given);
    [access, refresh] = [books.newSecret(), books.newSecret(AWKWARD)];
    return { status: 200, body: { access_token: access, refresh_token: refresh, expires_in: 21_600 } };
  }

  const routes = {
    'GET /contatos': (query) => ({
      act: () => listOf(books.customers.filter(({ taxId }) => taxId === query.get('numeroDocumento'))),
    }),
    'POST /contatos': (_, { nome, numeroDocumento }) => ({
      fault: newCustomers.take(numeroDocumento),
      act: () =>
        nome
          ? created(books.addCustomer({ name: nome, taxId: numeroDocumento }))
          : failure(400, 'VALIDATION_ERROR', 'O nome é obrigatório'),
    }),
    'GET /pedidos/vendas': (query) => books.lookingUp(query.get('numerosLojas[]'), listOf),
    'POST /pedidos/vendas'(_, { numeroLoja, contato, itens, transporte, desconto, outrasDespesas }) {
      const goods = itens.reduce((sum, { quantidade, valor }) => sum + quantidade * valor, 0);
      const body = {
        customer: books.customers.find(({ id }) => id === contato.id),
        items: itens.map(({ codigo, descricao }) => ({ sku: codigo, name: descricao })),
        totalCents: Math.round(100 * (goods + transporte.frete + outrasDespesas - desconto.valor)),
      };
      const refuse = (words) => failure(400, 'VALIDATION_ERROR', words);
      return books.inserting(numeroLoja, body, { refuse, accept: created });
    },
  };

  const settings = { ...client, ERP_REFRESH_TOKEN: authorize() };
  const standIn = await startStandIn(
    books,
    '../../../docs/examples/oauth.js',
    settings,
    ({ method, url, headers, body }) => {
      const route = `${method} ${url.pathname}`;
      if (route === 'POST /oauth/token')
        return { fault: refreshes.take(''), act: () => renew(headers, new URLSearchParams(body)) };
      if (!access || headers.authorization !== `Bearer ${access}`)
        return { act: () => failure(401, 'invalid_token', `Token inválido: ${headers.authorization}`) };
      return routes[route]?.(url.searchParams, body && JSON.parse(body)) ?? replying(404);
    },
  );
  function expireSessions() {
    access = undefined;
  }
  return { ...standIn, refreshes, newCustomers, logins, authorize, expireSessions };
}
