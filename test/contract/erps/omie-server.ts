import { replying } from '../../../sandbox/server.ts';
import { AWKWARD, openBooks, startStandIn } from './stand-in.ts';

export const omieFault = (code, words) => ({
  status: 500,
  body: { faultcode: `SOAP-ENV:${code}`, faultstring: `ERROR: ${words}` },
});

const ok = (body) => ({ status: 200, body });

/** Omie's style: one envelope for every call, and HTTP 500 for a refusal, for absence and for its own trouble. */
export async function startOmie() {
  const books = openBooks();
  const login = {
    OMIE_APP_KEY: books.newSecret(),
    OMIE_APP_SECRET: books.newSecret(AWKWARD),
    OMIE_CATEGORY: '1.01.03',
    OMIE_ACCOUNT: '4455',
  };
  const askedAt = new Map();

  function onceAMinute(question, reply) {
    if (Date.now() - (askedAt.get(question) ?? 0) < 60_000) {
      return omieFault('Client-6', 'Consumo redundante detectado.');
    }
    askedAt.set(question, Date.now());
    return reply;
  }

  const methods = {
    '/geral/clientes/ListarClientes': ({ clientesFiltro: { cnpj_cpf } }) => ({
      act() {
        const found = books.customers.filter(({ taxId }) => taxId === cnpj_cpf);
        const list = ok({ clientes_cadastro: found.map(({ id }) => ({ codigo_cliente_omie: id })) });
        return onceAMinute(
          `customer ${cnpj_cpf}`,
          found.length > 0 ? list : omieFault('Client-5113', 'Sem registros.'),
        );
      },
    }),

    '/geral/clientes/IncluirCliente': ({ codigo_cliente_integracao: code, cnpj_cpf, razao_social }) => ({
      act() {
        if (!razao_social) return omieFault('Client-101', 'O campo [razao_social] é obrigatório.');
        if (books.customers.some((customer) => customer.code === code)) {
          return omieFault('Client-102', `Cliente já cadastrado para o Código de Integração [${code}]`);
        }
        return ok({
          codigo_cliente_omie: books.addCustomer({ code, taxId: cnpj_cpf, name: razao_social }).id,
        });
      },
    }),

    '/produtos/pedido/IncluirPedido'({ cabecalho, det, frete, observacoes }) {
      const code = cabecalho.codigo_pedido_integracao;
      if (books.entriesOf(code).length > 0) {
        const act = () =>
          omieFault('Client-102', `Pedido já cadastrado para o Código de Integração [${code}]`);
        return { act, fault: books.inserts.take(code) };
      }
      const lines = det.reduce((sum, { produto }) => sum + produto.quantidade * produto.valor_unitario, 0);
      const body = {
        customer: books.customers.find(({ id }) => id === cabecalho.codigo_cliente),
        items: det.map(({ produto }) => ({
          sku: produto.codigo_produto_integracao,
          name: produto.descricao,
        })),
        totalCents: Math.round(100 * (lines + (frete?.valor_frete ?? 0))),
        notes: observacoes?.obs_venda,
      };
      return books.inserting(code, body, {
        refuse: (words) => omieFault('Client-103', words),
        accept: ({ id }) => ok({ codigo_pedido: id, codigo_pedido_integracao: code }),
      });
    },

    '/produtos/pedido/ConsultarPedido': ({ codigo_pedido_integracao: code }) =>
      books.lookingUp(code, ([entry]) =>
        onceAMinute(
          `order ${code}`,
          entry
            ? ok({
                pedido_venda_produto: {
                  cabecalho: { codigo_pedido: entry.id, codigo_pedido_integracao: code },
                },
              })
            : omieFault('Client-103', `Pedido não cadastrado para o Código de Integração [${code}]`),
        ),
      ),
  };

  const standIn = await startStandIn(books, '../../../docs/examples/omie.js', login, ({ url, body }) => {
    const { call, app_key, app_secret, param } = JSON.parse(body);
    if (app_key !== login.OMIE_APP_KEY || app_secret !== login.OMIE_APP_SECRET) {
      return { act: () => omieFault('Client-102', `Chave de acesso inválida [${app_key}:${app_secret}]`) };
    }
    return methods[url.pathname + call]?.(param[0]) ?? replying(404);
  });
  return { ...standIn, letAMinutePass: () => askedAt.clear() };
}
