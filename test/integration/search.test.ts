import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { listPayments } from '../../src/payments/queries.ts';
import { newCode, sharedFleet, test } from '../support/fixtures.ts';
import { shopIsTold } from '../support/people.ts';

const fleet = await sharedFleet({ env: { LOCALE: 'pt-BR' } });

const address = (path, query) => `${path}?${new URLSearchParams(query)}`;
const list = (what, query) => fleet.get(address(`/v1/${what}`, query));
const page = async (path, query) => (await fleet.request('GET', address(`/console/${path}`, query))).text;
const linksIn = (html) =>
  [...html.matchAll(/href="([^"]*)"/g)].map(([, href]) => href.replaceAll('&amp;', '&'));

async function sheet(what, query) {
  const { text } = await fleet.request('GET', address(`/v1/${what}.csv`, query));
  return parse(text, { delimiter: ';', columns: true, bom: true });
}

async function orderOf(invoice, code = newCode()) {
  await fleet.pied.pay(code, { invoice });
  await fleet.orderReaches(code, 'delivered');
  return code;
}

const paymentOf = async (customer, fields) =>
  fleet.paymentReaches(await fleet.pay('approved', { customer, ...fields }), 'confirmed');

/** Which of the searches find the order with this code, or the payment with this id. */
async function finding(what, key, searches) {
  const found = [];
  for (const q of searches)
    if ((await list(what, { q })).items.some(({ code, id }) => (code ?? id) === key)) found.push(q);
  return found;
}

describe('a search', () => {
  test.for([
    ['J.R.Oliveira', ['Oliveira', 'j r oliv', 'JR Oliveira', 'J.R.Oliveira', 'jroliveira'], ['liveira']],
    [
      'Agro-Pecuária Sul',
      ['pecuaria', 'agropec', 'SUL AGRO', 'agro-pecuária', 'sul agropecuaria'],
      ['agro norte'],
    ],
    ['Agropecuária Leste', ['agro-pecuaria leste', 'agro pecuaria'], ['pecuaria']],
    [
      'João Construções & Cia',
      ['constr joao', 'JOÃO', 'joa\u0303o', 'cia & constr', 'joao\u00a0cia'],
      ['joao ninguem'],
    ],
    ['D´Ávila e D’Angelo', ['davila', "d'avila", 'angelo avila'], []],
    ['ØSTERGAARD Иван', ['østergaard', 'ostergaard', 'иван'], []],
  ])('finds an order and a payment of %s', async ([name, finds, misses]) => {
    const [code, { id }] = await Promise.all([orderOf({ razaoSocial: name }), paymentOf({ name })]);
    expect(await finding('orders', code, [finds, misses].flat())).toEqual(finds);
    expect(await finding('payments', id, [finds, misses].flat())).toEqual(finds);
    expect(linksIn(await page('search', { q: finds[0] }))).toEqual(
      expect.arrayContaining([`/console/orders/${code}`, `/console/payments/${id}`]),
    );
  });

  test('finds a tax number however it is written, and shows it with its punctuation', async () => {
    const [name, cnpj] = ['Tributos Ltda', '12ABC34501DE35'];
    const [code, { id }] = await Promise.all([
      orderOf({ razaoSocial: name, cnpj }),
      paymentOf({ name, taxId: '529.982.247-25' }),
    ]);
    const asCnpj = [cnpj, '12.abc.345/01DE-35', '12 ABC 345 01DE 35', 'tributos 12.ABC.345'];
    const asCpf = ['52998224725', '529.982.247-25', '529 982 247 25', 'tributos 529 982 247 25'];
    expect(await finding('orders', code, asCnpj)).toEqual(asCnpj);
    expect(await finding('payments', id, asCpf)).toEqual(asCpf);
    expect(await page('search', { q: 'tributos' })).toMatch(/12\.ABC\.345\/01DE-35[^]*529\.982\.247-25/);
  });

  test('finds the start and the end of a code, and not its middle', async () => {
    const code = await orderOf({ razaoSocial: 'Fim do Código' }, '268473951');
    const { id, requestId } = await paymentOf({ name: 'Fim' }, { purchaseId: 'PED-2026/48151623' });
    const ofOrder = ['26847', '3951', 'fim 73951'];
    const ofPayment = [
      'ped-2026',
      '481516',
      '151623',
      '6/48151623',
      requestId.slice(-6),
      requestId.slice(0, 15),
    ];
    expect(await finding('orders', code, [...ofOrder, '84739'])).toEqual(ofOrder);
    expect(await finding('payments', id, [...ofPayment, '815162'])).toEqual(ofPayment);
  });

  test('finds what a caller reads out, in the top box and in each list', async () => {
    const code = await orderOf({ razaoSocial: 'Falado', cnpj: '04.252.011/0001-10' }, '260090003');
    const { id } = await paymentOf({ name: 'Falado', taxId: '012.345.678-90' }, { purchaseId: '7700123' });
    const ofOrder = [
      'pedido 260090003',
      'Pedido nº 260.090.003',
      '#260090003',
      'n° 260 090 003',
      'o pedido n.º260090003',
      'order #260090003',
      'falado pedido 90003',
      '260090003 \u200b',
      '4252011000110',
      'CNPJ 4.252.011/0001-10',
      '4.252.011',
    ];
    const ofPayment = [
      'compra 7700123',
      'compra nº 7.700.123',
      ' 7700123 ',
      '1234567890',
      'cpf: 12.345.678-90',
    ];
    expect(await finding('orders', code, [...ofOrder, 'pedido', 'pedido 260090004'])).toEqual(ofOrder);
    expect(await finding('payments', id, [...ofPayment, 'compra falado'])).toEqual(ofPayment);
    for (const [what, key, q] of [
      ['orders', code, ofOrder[1]],
      ['payments', id, ofPayment[1]],
    ])
      for (const path of [what, 'search'])
        expect(linksIn(await page(path, { q }))).toContain(`/console/${what}/${key}`);
    expect(await page('search', { q: 'pedido 260.090.004' })).toContain(
      '/console/orders/260090004/mark-entered',
    );
  });

  test('finds a payment by its e-mail address, codes, key and metadata, until an erasure takes the personal ones', async () => {
    const [email, key] = ['Busca.Rara+loja@example.org', 'Chave/Unica 77'];
    const metadata = {
      pedidoWeb: 'WEB-2026/0042',
      more: { ids: [987_654_321, 'Travessa Ipê, 7'], gift: true, none: null },
    };
    const asked = await fleet.submit('approved', { customer: { name: 'Fulana', email }, metadata }, key);
    const { id, nsu, authorizationCode } = await fleet.paymentReaches(asked.json, 'confirmed');
    const personal = [email.toLowerCase(), 'busca.rara', ' web-2026/0042 ', '987654321', 'travessa ipe 7'];
    const codes = [nsu, nsu.replace(/^0+/, ''), authorizationCode, key];
    expect(await finding('payments', id, [...personal, ...codes, 'pedidoWeb', 'true'])).toEqual([
      ...personal,
      ...codes,
    ]);

    await shopIsTold(fleet, { id });
    expect((await fleet.post('/v1/privacy/erase', { email, reason: 'asked' })).json.payments).toEqual([id]);
    expect(await finding('payments', id, [...personal, ...codes])).toEqual(codes);
    expect(await fleet.sql("select from payment_terms where terms::text ~ 'buscarara|travessa'")).toEqual([]);
  });

  test("finds an earlier release's payment by its metadata once a sweep has reached it", async () => {
    const { id } = await paymentOf({ name: 'Antiga' }, { metadata: { coupon: 'VELHO10' } });
    await fleet.sql(
      `with old as (update payment_terms set terms = ts_delete(terms, 'velho10') where terms @@ 'velho10' returning seq)
       insert into outdated_terms select seq + 1500 from old`,
    );
    expect(await finding('payments', id, ['velho10'])).toEqual([]);
    await fleet.until(async () => (await fleet.sql('select from outdated_terms')).length === 0);
    expect(await finding('payments', id, ['velho10'])).toEqual(['velho10']);
  });

  test('finds an unreadable event by a code that is read out with dots', async () => {
    await fleet.webhook('broken 260090777');
    await fleet.caseOpens('event-unreadable');
    expect(await page('search', { q: 'pedido 260.090.777' })).toContain('href="/console/events/');
  });

  test('takes any text as words, and punctuation alone finds nothing', async () => {
    await paymentOf({ name: 'Alguém' });
    for (const q of ['%', "' | !(:*) \\", '<', '#/', '---', '\u0301'])
      expect([(await list('orders', { q })).total, (await list('payments', { q })).total]).toEqual([0, 0]);
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: 'binary', maxLength: 50 }), async (q) => {
        expect((await fleet.request('GET', address('/console/search', { q }))).status).toBe(200);
      }),
      { numRuns: 30 },
    );
  });

  test('takes in a name that is very long, and a code that is all punctuation', async () => {
    const long = await orderOf({ razaoSocial: `Comprido ${'a.'.repeat(3000)} ${'b'.repeat(3000)}` });
    const { id } = await paymentOf({ name: '.a.' }, { purchaseId: '!!!' });
    expect(await finding('orders', long, ['comprido'])).toEqual(['comprido']);
    expect(await finding('payments', id, ['!!!'])).toEqual(['!!!']);
  });

  test("no longer finds a payment by a name that was taken off it, and keeps none of that name's words", async () => {
    const { id, purchaseId } = await paymentOf({ name: 'Esquecida Totalmente', taxId: '11144477735' });
    await fleet.sql("update payments set customer_name = '', customer_tax_id = null where id = $1", id);
    const end = purchaseId.slice(-8);
    expect(await finding('payments', id, ['esquecida', '11144477735', end])).toEqual([end]);
    expect(await fleet.sql("select from payment_terms where terms::text ~ 'esquecida|11144477735'")).toEqual(
      [],
    );
  });

  test('offers to mark a code that PIED has not shown, but not one that a filter hides', async () => {
    const code = await orderOf({ razaoSocial: 'Escondido' });
    const offers = async (query) => (await page('orders', query)).includes('/mark-entered');
    expect([
      await offers({ q: '269999999' }),
      await offers({ q: code }),
      await offers({ q: code, state: 'rejected' }),
      await offers({ q: code, to: '2001-01-01' }),
    ]).toEqual([true, false, false, false]);
  });
});

describe('a long list', async () => {
  // An hour apart, over many blocks of the index. Every 97th was stamped by a clock that was 100 days behind.
  const big = await sharedFleet({ without: ['payments', 'scheduler'] });
  const rows = await big.sql(`
    insert into payments (seq, id, idempotency_key, content_hash, purchase_id, request_id, amount_cents, installments,
      customer_name, items, state, accepted_at, resolve_by) overriding system value
    select n * 64, gen_random_uuid(), n, '', 'lote-' || n, 'R' || md5(n::text), 100, 1,
      concat_ws(' ', 'Todos', case when n % 3 = 0 then 'Terço' end, case when n % 40 = 0 then 'Poucos' end, case when n < 90 then 'Velho' end),
      '[]', case when n % 2 = 0 then 'declined' else 'cancelled' end, at, at
    from generate_series(1, 2400) as n,
      lateral (select '2025-01-01 00:00-03'::timestamptz + interval '1 hour' * (n - case when n % 97 = 0 then 2400 else 0 end) as at) as moment
    returning purchase_id, customer_name, state, (accepted_at at time zone 'America/Sao_Paulo')::date::text as day`);

  const WORDS = { todos: 'Todos', terco: 'Terço', poucos: 'Poucos', velho: 'Velho', nenhum: 'Nenhum' };
  const expected = ({ q = '', state, from = '0', to = '9' }) =>
    rows
      .filter((row) => q.split(' ').every((word) => row.customer_name.includes(WORDS[word] ?? '')))
      .filter((row) => row.state === (state ?? row.state) && row.day >= from && row.day <= to)
      .map((row) => row.purchase_id)
      .reverse();

  test.for([
    { q: 'todos' },
    { q: 'poucos' },
    { q: 'velho' },
    { q: 'todos velho terco' },
    { q: 'todos nenhum' },
    { q: 'terco', state: 'declined' },
    { from: '2025-01-10', to: '2025-01-10' },
    { to: '2024-12-31' },
    { from: '2025-02-01', state: 'cancelled' },
    { q: 'terco', from: '2024-11-01', to: '2025-03-01' },
    { from: '2030-01-01' },
  ])('gives each match of %j once and in order, by page, by total and by spreadsheet', async (filter) => {
    const [paged, totals] = [[], new Set()];
    for (let cursor = ''; cursor !== null; ) {
      const { items, total, next } = await big.get(
        address('/v1/payments', { ...filter, limit: 170, cursor }),
      );
      paged.push(...items.map(({ purchaseId }) => purchaseId));
      totals.add(total);
      cursor = next;
    }
    const { text } = await big.request('GET', address('/v1/payments.csv', filter));
    const exported = parse(text, { delimiter: ';', columns: true, bom: true }).map((row) => row.Purchase);
    const all = expected(filter);
    expect({ paged, exported, totals: [...totals] }).toEqual({
      paged: all,
      exported: all,
      totals: [all.length],
    });
  });

  test('puts the payment that a search names first, and on no later page', async () => {
    const listing = await listPayments(big.ctx.db, { q: 'lote-2' });
    const first = await listing.pageWithNamedFirst({ limit: 400 });
    const second = await listing.pageWithNamedFirst({ limit: 400, cursor: Number(first.next) });
    const shown = [...first.items, ...second.items].map(({ purchaseId }) => purchaseId);
    expect([shown[0], new Set(shown).size, shown.length]).toEqual([
      'lote-2',
      shown.length,
      await listing.count(),
    ]);
  });

  test('says that it was cut short, and its tabs, paging and spreadsheet keep the search and the dates', async () => {
    const filters = { q: 'terco', from: '2025-01-02', to: '2025-03-01' };
    const html = async (path, query) => (await big.request('GET', address(path, query))).text;
    const shown = await html('/console/payments', { ...filters, state: 'declined' });
    const lists = linksIn(shown).filter((href) => /payments(\.csv)?\?/.test(href));
    expect(lists.length).toBeGreaterThan(11);
    for (const href of lists)
      expect(Object.fromEntries(new URL(href, big.url).searchParams)).toMatchObject(filters);
    expect(lists.filter((href) => /cursor|csv/.test(href) && href.includes('state=declined'))).toHaveLength(
      2,
    );
    expect(shown).toContain('Only 50 are shown here, and there are more.');
    expect(await html('/console/search', filters)).toContain('Only 20 are shown here, and there are more.');
    expect(await html('/console/search', { q: 'velho poucos' })).not.toContain('there are more');
  });
});

describe('a period', () => {
  test('is whole days of business time, both included', async () => {
    const times = [
      '2024-03-09 23:59:59.999',
      '2024-03-10 00:00',
      '2024-03-11 23:59:59.999',
      '2024-03-12 00:00',
    ];
    const codes = [];
    for (const time of times) {
      codes.push(await orderOf({ razaoSocial: 'Datado' }));
      await fleet.sql(
        'update orders set revision = revision + 1, first_seen_at = $1 where code = $2',
        `${time}-03`,
        codes.at(-1),
      );
    }
    const days = { from: '2024-03-10', to: '2024-03-11' };
    const inside = [codes[2], codes[1]];
    const { items, total } = await list('orders', days);
    expect([items.map(({ code }) => code), total]).toEqual([inside, 2]);
    expect((await sheet('orders', days)).map((row) => [row.Código, row['Primeira captura']])).toEqual([
      [inside[0], '11/03/2024 23:59:59'],
      [inside[1], '10/03/2024 00:00:00'],
    ]);
  });

  test.for([{ from: '2026-02-02', to: '2026-02-01' }, { from: '2026-02-30' }, { to: 'ontem' }])(
    'of %j is refused, and a page says so beside its dates',
    async (days) => {
      for (const path of ['orders', 'orders.csv', 'payments', 'payments.csv'])
        expect((await fleet.request('GET', address(`/v1/${path}`, days))).status).toBe(400);
      for (const path of ['orders', 'payments', 'search'])
        expect(await page(path, { ...days, q: 'mantido' })).toMatch(
          /value="mantido"[^]*Informe datas válidas/,
        );
    },
  );
});

describe('a spreadsheet', () => {
  test('keeps formulas, codes and tax numbers as text, and gives amounts with a decimal comma', async () => {
    const name = '=HYPERLINK("x";"Planilha")';
    await Promise.all([
      orderOf({ razaoSocial: `${name}\n@segunda`, cpf: '012.345.678-90' }, '007000001'),
      paymentOf(
        { name: ` ${name}`, taxId: '01234567000189' },
        { purchaseId: '20260918000000001', amountCents: 1 },
      ),
    ]);
    expect(await sheet('orders', { q: 'planilha' })).toMatchObject([
      {
        Código: "'007000001",
        Estado: 'entregue',
        Pago: 'sim',
        Cliente: `'${name}\n@segunda`,
        'CPF ou CNPJ': '012.345.678-90',
      },
    ]);
    expect(await sheet('payments', { q: 'planilha' })).toMatchObject([
      {
        Compra: "'20260918000000001",
        Valor: '0,01',
        Cliente: `'${name}`,
        'CPF ou CNPJ': '01.234.567/0001-89',
      },
    ]);
  });

  test('is recorded under its operator, without the words searched for', async () => {
    await sheet('payments', { q: 'Fulana Sigilosa', state: 'refunded', from: '2020-01-01' });
    expect(
      await fleet.sql(
        "select operator, cause, subject, detail from history where subject like '%2020-01-01%'",
      ),
    ).toEqual([
      {
        operator: 'admin',
        cause: 'export-payments',
        subject: 'payments.csv state=refunded q=… from=2020-01-01',
        detail: null,
      },
    ]);
  });
});

test("the shop's token lists one purchase, and can neither search nor export", async () => {
  const { purchaseId } = await paymentOf({ name: 'Da Loja' });
  const paths = [
    'payments?q=loja',
    'payments?from=2020-01-01',
    `payments.csv?purchaseId=${purchaseId}`,
    'orders.csv',
  ];
  for (const path of paths) expect((await fleet.asShop('GET', `/v1/${path}`)).status).toBe(401);
  expect((await fleet.asShop('GET', `/v1/payments?purchaseId=${purchaseId}&q=loja`)).json.total).toBe(1);
});
