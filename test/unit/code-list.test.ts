import { expect, test } from 'vitest';
import { readCodeList } from '../../src/adapters/sheets/code-list.ts';

const [A, B] = ['260082900', '260083184'];
const read = (content, column) => readCodeList(Buffer.from(content), column);

test.each([
  ['one a line', `${A}\n${B}\n${A}`],
  ['with CRLF, blanks and a BOM', `\ufeff ${A} \r\n\r\n${B}\r\n`],
  ['under a title', `Pedidos digitados em 21/09/2026\n\n${A}\n${B}`],
  ['on one line', `${A}, ${B}`],
  ['formatted as numbers', 'Pedido\n260.082.900\n260083184,00'],
  ['with thousands commas and no heading', '260,082,900\n260,083,184'],
  ['as exponents that lose no digit', 'Pedido\n2,60082900E+08\n2.60083184e+8'],
  ['above their sum', `Cliente;Pedido\nTotal Solar;${A}\nOutro;${B}\nTotal;520166084`],
  ['over two pages', `Pedido;Cliente\nSetembro\n${A};a\nPedido;Cliente\n${B};Soma`],
  [
    'above footers',
    `Pedido;Item;Valor\n${A};a;1\n;b;2\n0${B};c;3\n2;;6\nTotal: 2 pedidos;;6\n;;1.125.430,00\nEmitido em 18/09/2026;Página 1`,
  ],
  ['on lines of unequal length', `${A}\n${A}, ${A}, ${B}`],
  ['with a separator after each', `Código,\n${A},\n${B},`],
  ['grouped by hard spaces, in Latin-1', Buffer.from('Pedido\n260\xa0082\xa0900\n260 083 184', 'latin1')],
  ['kept as text', `code\n="${A}"\n'${B}`],
  [
    'in an export',
    `Relatório\nPedidos\n;;\nCliente;CÓDIGO;Valor\n"Exemplo; Ltda";${A};1.200,50\n;;\nOutro;${B};3,00\nTotal;;1.203,50`,
  ],
  ['in Latin-1', Buffer.from(`Emissão,Nº do pedido\n21/09/2026,${A}\n21/09/2026,${B}`, 'latin1')],
  ['in UTF-16 with tabs', Buffer.from(`\ufeffNúmero do pedido\tValor\r\n${A}\t1\r\n${B}\t2`, 'utf16le')],
  ["beside another thing's code", `Código;Código do pedido\n17;${A}\n18;${B}`],
  ['in columns with no heading', `21/09/2026;${A};Exemplo\n22/09/2026;${B};Outro`],
])('codes %s are read', (_, content) => {
  expect(read(content).codes).toEqual([A, B]);
});

test.each([
  ['rounded by a spreadsheet', `Pedido\n${A}\n2,60083E+08`, /Line 3: the spreadsheet rounded/],
  ['a failed formula', `Pedido\n${A}\n#N/D`, /Line 3: "#N\/D" is not an order code/],
  [
    'a code in the wrong column',
    `Pedido;Cliente\n${A};Exemplo\n${A};Exemplo\n;${B}`,
    /Line 4: a code stands outside/,
  ],
  [
    "the ERP's own number under the heading",
    `Pedido;Pedido Externo\n48213;${A}`,
    /"Pedido" and "Pedido Externo".*--column/,
  ],
  [
    'a rounded code beside the word Pedido',
    `Código;Tipo\n${A};Pedido\n2,60083E+08;Pedido`,
    /Line 3: the spreadsheet rounded/,
  ],
  ['a stray quote', `Pedido;Item\n${A};"Tubo 3/4\n${B};Cabo"`, /stray quote/],
  ['a code among words', `${A}\nver ${B} amanhã`, /Line 2: "ver 260083184 amanh.*" is not an order code/],
  ['two likely columns', `Código;Pedido\n${A};${B}`, /"Código" and "Pedido".*--column/],
  ['no likely column', 'Cliente;Valor\nExemplo;12\nOutro;13', /--column/],
  ['a workbook', 'PK\x03\x04', /save it as CSV/],
  ['nothing', '', /empty/],
])('a list with %s is refused with the cause', (_, content, cause) => {
  expect(() => read(content)).toThrow(cause);
});

test('--column settles which column is meant', () => {
  expect(read(`Código;Pedido\n${A};${B}`, 'pedido').codes).toEqual([B]);
});

test('a note with a phone number on its second line is no joined row', () => {
  const file = Buffer.from(`Pedido;Nota\n${A};"Ligar:\n987654321"\n${B};`);
  expect(readCodeList(file).codes).toEqual([A, B]);
});
