import { replying } from '../../../sandbox/server.ts';
import { openBooks, startStandIn } from './stand-in.ts';

const failure = (status, type, description) => ({ status, body: { error: { type, description } } });
const listOf = (records) => ({ status: 200, body: { data: records.map(({ id }) => ({ id })) } });
const created = ({ id }) => ({ status: 201, body: { data: { id } } });

/** Bling's style: a bearer token, a customer that must exist first, and an empty list for absence. */
export function startBling() {
  const books = openBooks();
  const login = { ERP_TOKEN: books.newSecret() };

  const routes = {
    'GET /contatos': (query) => ({
      act: () => listOf(books.customers.filter(({ taxId }) => taxId === query.get('numeroDocumento'))),
    }),
    'POST /contatos': (_, { nome, numeroDocumento }) => ({
      act: () => created(books.addCustomer({ name: nome, taxId: numeroDocumento })),
    }),
    'GET /pedidos/vendas': (query) => books.lookingUp(query.get('numerosLojas[]'), listOf),
    'POST /pedidos/vendas'(_, { numeroLoja, contato, itens }) {
      const body = {
        customer: books.customers.find(({ id }) => id === contato.id),
        items: itens.map(({ codigo, descricao }) => ({ sku: codigo, name: descricao })),
      };
      const refuse = (words) => failure(400, 'VALIDATION_ERROR', words);
      return books.inserting(numeroLoja, body, { refuse, accept: created });
    },
  };

  return startStandIn(books, './bling-connector.js', login, ({ method, url, headers, body }) => {
    if (headers.authorization !== `Bearer ${login.ERP_TOKEN}`) {
      return { act: () => failure(401, 'invalid_token', `Token inválido: ${headers.authorization}`) };
    }
    return routes[`${method} ${url.pathname}`]?.(url.searchParams, body && JSON.parse(body)) ?? replying(404);
  });
}
