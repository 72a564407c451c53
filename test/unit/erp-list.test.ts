import { expect, test } from 'vitest';
import { readErpList } from '../../src/adapters/sheets/erp-list.ts';

const [A, B, C] = ['260082900', '260083184', '260083185'];
const read = (content, columns) => readErpList(Buffer.from(content), columns);
const sale = (totalCents, more) => ({ kind: 'found', totalCents, copies: 1, ...more });

test.each([
  ['with plain headings', `Pedido;Total\n${A};6.450,50\n${B};12`],
  ['in English', `code,total\n${A},"6,450.50"\n${B},12.00`],
  [
    'under a title, above a sum',
    `Total de vendas\n\nCódigo;Valor (R$)\n${A};R$ 6.450,50\n${B};12,00\nTotal;6.462,50`,
  ],
  ['with a plain winner among the amounts', `Pedido;Valor;Frete;Valor total\n${A};1;2;6450,50\n${B};3;4;12`],
  ["with an item's total too", `Pedido;Valor total;Total do pedido\n${A};1;6450,50\n${B};3;12`],
  [
    'whose codes have no known heading',
    `Vendas\nCliente;Referência;Total\nBalcão;;9\na;${A};6450,50\nb;${B};12`,
  ],
  ['with words around a code', `Pedido;Total\n${A};6450,50\nPIED ${B} (digitado);12`],
  ['over two pages', `Pedido;Total\n${A};6450,50\nPágina 2\nPedido;Total\n${B};12`],
  [
    "among the ERP's other sales",
    `Pedido;Fone;Total\n;987654321;1\nOC 4500012345;;a combinar\nPV-12;;\nPV-13;;1.234\n${A};;6450,50\n${B};;12`,
  ],
  [
    'with a cancelled invoice',
    `Pedido;Total;Situação;Situação da NF\n${A};6450,50;Aberto;Cancelada\n${B};12;Cancelamento pedido;`,
  ],
  [
    'in Latin-1',
    Buffer.from(`Nº do pedido;Situação;Vlr. total\n${A};;6450,50\n${B};Cancelado;1\n${B};;12`, 'latin1'),
  ],
])('an export %s is read', (_, content) => {
  const list = read(content);
  expect(list).toMatchObject({ [A]: sale(645050), [B]: sale(1200) });
  expect([A, B].filter((code) => list[code].cancelled)).toEqual([]);
});

test('live rows of one code are copies, and a cancelled row beside a live one is none', () => {
  const rows = [`${A};10;Aberto`, `${A};10;Faturado`, `${B};;Cancelada`, `${B};20;`, `${C};30;cancelled`];
  expect(read(`Pedido;Total;Status\n${rows.join('\n')}`)).toEqual({
    [A]: sale(1000, { copies: 2, cancelled: false }),
    [B]: sale(2000, { cancelled: false }),
    [C]: sale(3000, { cancelled: true }),
  });
});

test.each([
  [
    'no codes',
    'Cliente;Total\nExemplo;12\nOutro;13',
    /No column plainly holds order codes/,
    /códigos de pedido/,
  ],
  ['only a header', 'Pedido;Total', /holds no order codes/, /não tem códigos/],
  ['no totals', `Pedido;Cliente\n${A};Exemplo`, /No column plainly holds the totals/, /os totais/],
  ['codes alone', `${A}\n${B}`, /No column plainly holds the totals/, /os totais/],
  ['no header', `${A};12,00\n${B};13,00`, /head it "Total"/, /chame-a de "Total"/],
  [
    'rival totals',
    `Pedido;Total;Valor total\n${A};1;2`,
    /"Total" and "Valor total".*--total-column/,
    /tanto "Total"/,
  ],
  [
    "the ERP's own number under the heading",
    `Número;Referência;Total\n1;${A};1\n2;PV-1;1\n3;PV-2;1`,
    /"Número" and "Referência".*--column/,
    /tanto "Número"/,
  ],
  [
    'an amount in words',
    `Pedido;Total\n${A};a ver`,
    /Line 2: the total "a ver" is not an amount/,
    /Linha 2: o total/,
  ],
  ['an ambiguous amount', `Pedido;Total\n${A};1.234`, /thousands or as decimals/, /milhares/],
  ['a blank amount', `Pedido;Total\n${A};`, /Line 2: order 260082900 has no total/, /sem total/],
  ['a bare decimal comma', `Pedido,Total\n${A},6450,50`, /Line 2: the row has more cells/, /mais células/],
  ['a rounded code', `Pedido;Total\n${A};1\n2,60083E+08;1`, /Line 3: the spreadsheet rounded/, /arredondou/],
  ['a failed formula', `Pedido;Total\n${A};1\n#N/D;1`, /Line 3: "#N\/D"/, /Linha 3/],
  [
    'a row for each item',
    `Pedido;Total\n${[A, A, B, B, C, C].map((code) => `${code};1`).join('\n')}`,
    /one row for each sale/,
    /uma linha por venda/,
  ],
])('an export with %s is refused with the cause', (_, content, en, ptBR) => {
  const words = { en: expect.stringMatching(en), ptBR: expect.stringMatching(ptBR) };
  expect(() => read(content)).toThrow(expect.objectContaining({ status: 422, words }));
});

test('headings that are given settle which columns are meant', () => {
  const content = `Número;Referência;Total;Líquido\n1;${A};1;2`;
  expect(read(content, { codeColumn: 'referência', totalColumn: 'líquido' })).toEqual({ [A]: sale(200) });
  expect(() => read(content, { codeColumn: 'referência', totalColumn: 'Bruto' })).toThrow(
    'No column is named "Bruto"',
  );
});
