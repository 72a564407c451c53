import { replying } from '../../../sandbox/server.ts';
import { AWKWARD, openBooks, startStandIn } from './stand-in.ts';

export const tinyError = (code, erro) => ({
  status: 200,
  body: { retorno: { status: 'Erro', codigo_erro: code, erros: [{ erro }] } },
});

const ok = (fields) => ({ status: 200, body: { retorno: { status: 'OK', ...fields } } });

/** Tiny's style: form parameters in, and HTTP 200 out, for a refusal and for absence too. */
export function startTiny() {
  const books = openBooks();
  const login = { ERP_TOKEN: books.newSecret(AWKWARD) };

  return startStandIn(books, './tiny-connector.js', login, ({ url, headers, body }) => {
    const form = new URLSearchParams(headers['content-type']?.includes('x-www-form-urlencoded') ? body : '');
    if (form.get('token') !== login.ERP_TOKEN) {
      return { act: () => tinyError(2, `Token inválido: ${form.get('token')}`) };
    }
    if (url.pathname === '/pedidos.pesquisa.php') {
      return books.lookingUp(form.get('numeroEcommerce'), (entries) =>
        entries.length > 0
          ? ok({ pedidos: entries.map(({ id }) => ({ pedido: { id } })) })
          : tinyError(20, 'Nenhum registro'),
      );
    }
    if (url.pathname !== '/pedido.incluir.php') return replying(404);

    const { numero_pedido_ecommerce, cliente, itens } = JSON.parse(form.get('pedido')).pedido;
    const items = itens.map(({ item }) => ({ sku: item.codigo, name: item.descricao }));
    return books.inserting(
      numero_pedido_ecommerce,
      { customer: { name: cliente.nome }, items },
      {
        refuse: (words) => tinyError(31, words),
        accept: ({ id }) => ok({ registros: { registro: { id } } }),
      },
    );
  });
}
