// For the stand-in beside it, not for Tiny itself.

const [WRONG_TOKEN, TOO_MANY_CALLS, NOTHING_FOUND, BAD_CONTENT] = [2, 6, 20, 31];

/** @type {import('vigia/connector').ConnectorFactory} */
export default function tiny({ env, call }) {
  const requestFor = (path, fields) => ({
    method: 'POST',
    url: `${env.ERP_URL}/${path}`,
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
    body: new URLSearchParams({ token: env.ERP_TOKEN, formato: 'json', ...fields }).toString(),
  });

  return {
    async prepare({ code, customer, items }) {
      const pedido = {
        numero_pedido_ecommerce: code,
        cliente: { nome: customer.name },
        itens: items.map(({ sku, name }) => ({ item: { codigo: sku, descricao: name } })),
      };
      return { request: requestFor('pedido.incluir.php', { pedido: JSON.stringify({ pedido }) }) };
    },

    readInsert(answer) {
      const { status, registros, codigo_erro, words } = read(answer);
      if (status === 'OK') return { kind: 'inserted', erpId: String(registros.registro.id) };
      if ([WRONG_TOKEN, TOO_MANY_CALLS].includes(codigo_erro)) return { kind: 'turned-away', words };
      return { kind: codigo_erro === BAD_CONTENT ? 'rejected' : 'unknown', words };
    },

    async lookUp(code) {
      const answer = await call(requestFor('pedidos.pesquisa.php', { numeroEcommerce: code }));
      const { status, pedidos, codigo_erro, words } = read(answer);
      if (status === 'OK')
        return { kind: 'found', erpId: String(pedidos[0].pedido.id), copies: pedidos.length };
      if (codigo_erro === NOTHING_FOUND) return { kind: 'not-found' };
      throw new Error(words);
    },
  };
}

function read({ status, text }) {
  if (status !== 200) throw new Error(`HTTP ${status}: ${text}`);
  const { retorno } = JSON.parse(text);
  return { ...retorno, words: retorno.erros?.map(({ erro }) => erro).join('; ') };
}
