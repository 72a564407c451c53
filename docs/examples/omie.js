// An example connector for Omie. It was written from Omie's published facts and run only against a stand-in,
// NEVER AGAINST OMIE. Omie's own pages give the envelope, the HTTP 500 for every fault, and the limits. All else
// is unverified, and comes from other people's clients: each method's name and path, every field inside `param`
// and in the answers, and each fault's code and wording. Check them in a trial account first.
//
// ERP_URL                         the API's base, such as https://app.omie.com.br/api/v1/
// OMIE_APP_KEY, OMIE_APP_SECRET   the login
// OMIE_CATEGORY, OMIE_ACCOUNT     the revenue category (such as 1.01.03) and the bank account's id, for every order
//
// Each product must exist in Omie, with PIED's product code as its integration code. Keep ERP_INQUIRY_GRACE
// above a minute: Vigia looks for an order just before it inserts, and Omie answers the same lookup once a minute.

const SETTINGS = ['ERP_URL', 'OMIE_APP_KEY', 'OMIE_APP_SECRET', 'OMIE_CATEGORY', 'OMIE_ACCOUNT'];
const ORDERS = 'produtos/pedido/';
const CUSTOMERS = 'geral/clientes/';
// Client-102 is given for other faults too, and to take one of those for a repeat would lose a paid order.
const REPEATED_ORDER = /^(ERROR: )?Pedido já cadastrado para o Código de Integração/i;
const WRONG_KEY = /chave de acesso/i;

/** @type {import('vigia/connector').ConnectorFactory} */
export default function omie({ env, call }) {
  for (const name of SETTINGS) if (!env[name]) throw new Error(`${name} is not set`);

  const login = { app_key: env.OMIE_APP_KEY, app_secret: env.OMIE_APP_SECRET };
  const requestFor = (path, method, param) => ({
    method: 'POST',
    url: `${env.ERP_URL.replace(/\/$/, '')}/${path}`,
    body: JSON.stringify({ call: method, ...login, param: [param] }),
  });
  const ask = async (path, method, param) => read(await call(requestFor(path, method, param)));

  // Omie answers the same search only once a minute, which would hold up a customer's second order.
  const customerIds = new Map();

  async function findOrCreate(customer, preview) {
    const search = { pagina: 1, clientesFiltro: { cnpj_cpf: customer.taxId } };
    const found = await ask(CUSTOMERS, 'ListarClientes', search);
    const id = found.data?.clientes_cadastro?.[0]?.codigo_cliente_omie;
    if (id) return { id };
    // Client-5113 is Omie's empty list.
    if (found.fault !== 'Client-5113') throw new Error(found.words);
    if (preview) return { id: null };

    const created = await ask(CUSTOMERS, 'IncluirCliente', customerBody(customer));
    if (created.data?.codigo_cliente_omie) return { id: created.data.codigo_cliente_omie };
    if (isRefusal(created)) return { rejected: created.words };
    throw new Error(created.words);
  }

  return {
    async prepare(order, { preview }) {
      const taxId = order.customer?.taxId;
      if (!taxId) return { rejected: 'The customer has no CPF or CNPJ' };
      // Omie adds up the order itself, so a discount that is left out would be billed.
      const lines = order.items.reduce((sum, item) => sum + Math.round(item.quantity * item.unitCents), 0);
      const gap = lines + (order.freight?.priceCents ?? 0) - order.totalCents;
      if (gap !== 0) return { rejected: `Items and freight differ from PIED's total by ${gap} cents` };

      const { id, rejected } = customerIds.get(taxId) ?? (await findOrCreate(order.customer, preview));
      if (rejected) return { rejected };
      if (id) customerIds.set(taxId, { id });
      return { request: requestFor(ORDERS, 'IncluirPedido', orderBody(order, id, env)) };
    },

    readInsert(answer) {
      const { data, fault, words } = read(answer);
      if (data?.codigo_pedido) return { kind: 'inserted', erpId: String(data.codigo_pedido) };
      if (answer.status === 429) return { kind: 'turned-away', words, waitMs: 60_000 };
      if (fault && WRONG_KEY.test(words)) return { kind: 'turned-away', words };
      if (fault === 'Client-102' && REPEATED_ORDER.test(words)) return { kind: 'already-there', words };
      if (!isRefusal({ fault, words })) return { kind: 'unknown', words };
      // The refusal may be of a remembered customer that has since been deleted.
      customerIds.clear();
      return { kind: 'rejected', words };
    },

    async lookUp(code) {
      const { data, fault, words } = await ask(ORDERS, 'ConsultarPedido', { codigo_pedido_integracao: code });
      const id = data?.pedido_venda_produto?.cabecalho?.codigo_pedido;
      if (id) return { kind: 'found', erpId: String(id) };
      if (fault === 'Client-103') return { kind: 'not-found' };
      // The notice for a lookup repeated within 60 s ends here too: it says nothing about the order.
      throw new Error(words);
    },
  };
}

/** Gives `data` for a success, `fault` for one of Omie's faults, and neither for anything else. */
function read({ status, text }) {
  const words = `HTTP ${status}: ${text}`;
  try {
    const body = JSON.parse(text);
    const fault = body.faultcode?.replace('SOAP-ENV:', '');
    if (fault) return { fault, words: body.faultstring ?? words };
    return status === 200 ? { data: body, words } : { words };
  } catch {
    return { words };
  }
}

// Bad content and Omie's own trouble are both HTTP 500, and a `Client` code alone does not tell them apart.
// So only known wordings count as a refusal: any other leaves the outcome unknown, and Vigia asks the lookup.
const isRefusal = ({ fault, words }) =>
  fault?.startsWith('Client') && /não cadastrad|obrigatóri|inválid/i.test(words) && !WRONG_KEY.test(words);

/** @param {import('vigia/connector').Party} customer */
function customerBody({ taxId, name, tradeName, email, address }) {
  return {
    // Omie refuses a repeated integration code, which makes this call safe to repeat.
    codigo_cliente_integracao: taxId,
    cnpj_cpf: taxId,
    razao_social: name,
    nome_fantasia: tradeName ?? name,
    email,
    endereco: address?.street,
    endereco_numero: address?.number,
    complemento: address?.complement,
    bairro: address?.district,
    cidade: address?.city,
    estado: address?.state,
    cep: address?.postalCode,
  };
}

/** @param {import('vigia/connector').Order} order */
function orderBody({ code, items, freight, pied }, customerId, env) {
  return {
    cabecalho: {
      codigo_pedido_integracao: code,
      codigo_cliente: customerId,
      data_previsao: new Date().toLocaleDateString('pt-BR', { timeZone: 'America/Sao_Paulo' }),
      // The first stage, and a single payment.
      etapa: '10',
      codigo_parcela: '000',
    },
    det: items.map(({ sku, name, quantity, unitCents }, index) => ({
      ide: { codigo_item_integracao: String(index + 1) },
      produto: {
        codigo_produto_integracao: sku,
        descricao: name,
        quantidade: quantity,
        valor_unitario: unitCents / 100,
      },
    })),
    frete: { valor_frete: (freight?.priceCents ?? 0) / 100 },
    informacoes_adicionais: {
      codigo_categoria: env.OMIE_CATEGORY,
      codigo_conta_corrente: Number(env.OMIE_ACCOUNT),
    },
    observacoes: { obs_venda: pied?.notes ?? '' },
  };
}
