// For the stand-in beside it, not for Bling itself.

/** @type {import('vigia/connector').ConnectorFactory} */
export default function bling({ env, call }) {
  const requestFor = (path, body) => ({
    method: body ? 'POST' : 'GET',
    url: env.ERP_URL + path,
    headers: { authorization: `Bearer ${env.ERP_TOKEN}` },
    body: body && JSON.stringify(body),
  });

  async function dataOf(path, body) {
    const { status, text } = await call(requestFor(path, body));
    if (status >= 300) throw new Error(`HTTP ${status}: ${text}`);
    return JSON.parse(text).data;
  }

  return {
    async prepare({ code, customer, items }, { preview }) {
      const { name: nome, taxId: numeroDocumento } = customer;
      const [known] = await dataOf(`/contatos?${new URLSearchParams({ numeroDocumento })}`);
      const contato =
        known ?? (preview ? { id: null } : await dataOf('/contatos', { nome, numeroDocumento }));
      const itens = items.map(({ sku, name }) => ({ codigo: sku, descricao: name }));
      return { request: requestFor('/pedidos/vendas', { numeroLoja: code, contato, itens }) };
    },

    readInsert({ status, text }) {
      if (status === 201) return { kind: 'inserted', erpId: String(JSON.parse(text).data.id) };
      if (status === 400) return { kind: 'rejected', words: JSON.parse(text).error.description };
      return { kind: [401, 429].includes(status) ? 'turned-away' : 'unknown', words: text };
    },

    async lookUp(code) {
      const found = await dataOf(`/pedidos/vendas?${new URLSearchParams({ 'numerosLojas[]': code })}`);
      if (found.length === 0) return { kind: 'not-found' };
      return { kind: 'found', erpId: String(found[0].id), copies: found.length };
    },
  };
}
