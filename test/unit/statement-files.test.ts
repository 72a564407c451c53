import { Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { asFile, cielo03, portalCsv } from '../../sandbox/cielo/statements.ts';
import { readStatement } from '../../src/adapters/cielo/statement/read.ts';
import { readCodeFile } from '../../src/adapters/sheets/code-list.ts';
import { readMoney } from '../../src/adapters/sheets/money.ts';
import { reportOf } from '../../src/payments/statements/report.ts';
import { workbookOf, zipOf } from '../support/archives.ts';
import { scratchFile } from '../support/fixtures.ts';

const at = Date.parse('2026-09-18T22:30:00-03:00');
const SALES = [
  { merchantOrderId: 'VGA', tid: '1AB', amount: 129_900, installments: 1, status: 2, at },
  { merchantOrderId: 'VGB', tid: '2AB', amount: 17_877, installments: 1, status: 10, at },
  { merchantOrderId: 'VGC', tid: '3AB', amount: 500, installments: 1, status: 3, at },
];
const DAILY = [...cielo03(SALES, '2026-09-19')];
const PORTAL = [...portalCsv(SALES)].join('');

async function read(context, content, merchants) {
  const entries = [];
  for await (const entry of readStatement(scratchFile(context, content), undefined, merchants))
    entries.push(entry);
  return entries.map(({ reference, tid, amountCents, reversal }) => [reference, tid, amountCents, reversal]);
}

describe('a CIELO03 file', () => {
  test.for([
    ['as it comes', asFile(DAILY)],
    ['with trailing blanks cut, LF and a BOM', `\ufeff${DAILY.map((line) => line.trimEnd()).join('\n')}\n\n`],
    ['with the reference padded on the left', DAILY.join('').replace('VGA'.padEnd(20), 'VGA'.padStart(20))],
    [
      'with a record of another type',
      [DAILY[0], 'D123\n', ...DAILY.slice(1, -1), DAILY.at(-1).replace('900000000003', '900000000004')].join(
        '',
      ),
    ],
  ])('is read %s', async ([, content], context) => {
    expect(await read(context, content)).toEqual([
      ['VGA', '1AB', 129_900, 0],
      ['VGB', '2AB', 17_877, 0],
      ['VGB', '2AB', 17_877, 1],
    ]);
  });
});

describe("the portal's export", () => {
  test.for([
    ['in Latin-1', Buffer.from(PORTAL, 'latin1')],
    ['in UTF-8, in capitals', `\ufeff${PORTAL.toUpperCase()}`],
    ['in UTF-16 with tabs', Buffer.from(`\ufeff${PORTAL.replaceAll(';', '\t')}`, 'utf16le')],
    [
      'saved by an English spreadsheet',
      PORTAL.replace('R$ 1.299,00', '"1,299.00"')
        .replace('R$ 178,77', '178.77')
        .replace('R$ 5,00', '5')
        .replace(/R\$ ([\d.]+),/g, (_, whole) => `${whole.replace('.', '')}.`)
        .replaceAll(';', ',')
        .replaceAll('18/09/2026', '9/18/26'),
    ],
    [
      'with empty rows and a total',
      `${PORTAL.replace('VGA;1AB;E-commerce\r\n', '$&;;;;;;;\r\n')}Total;;;1.477,77;;;;\r\n`,
    ],
  ])('is read %s', async ([, content], context) => {
    expect(await read(context, content)).toEqual([
      ['VGA', '1AB', 129_900, 0],
      ['VGB', '2AB', 17_877, 1],
    ]);
  });

  test('loses a TID that a spreadsheet has rounded, rather than take two sales for one', async (context) => {
    expect((await read(context, PORTAL.replace(/\dAB/g, '1,0203E+19'))).map(([, tid]) => tid)).toEqual([
      null,
      null,
    ]);
  });
});

test.for([
  ['a daily file with no trailer', DAILY.slice(0, -1).join(''), /Line 4: the file is cut short/],
  ['a daily file cut inside a record', DAILY.join('').slice(0, 1300), /Line 3: the record is cut short/],
  ['a daily file with no header', DAILY.slice(1).join(''), /Line 1: .*no header/],
  [
    'a daily file that lost a line',
    DAILY.toSpliced(1, 1).join(''),
    /Line 4: the trailer states 3 records, and the file has 2/,
  ],
  [
    'a daily file with an altered amount',
    DAILY.join('').replace('+0000000129900+0000000129900', '+0000000129900+0000000129901'),
    /cents in all/,
  ],
  ['a daily file with an impossible date', DAILY.join('').replace('18092026', '31092026'), /Line 2: .*date/],
  ['two daily files in one', [...DAILY, ...DAILY].join(''), /Line 6: .*after its trailer/],
  ['another CIELO type', DAILY.join('').replace('CIELO03', 'CIELO04'), /Line 1: this is a CIELO04 file/],
  [
    'the Consolidado report',
    'Cielo\r\nConsolidado de vendas\r\nData da venda;Quantidade;Valor bruto\r\n18/09/2026;3;1,00',
    /"Consolidado" report/,
  ],
  ['an export cut in its last row', PORTAL.slice(0, -18), /Line 13: the file is cut short/],
  [
    'an export without the order number',
    PORTAL.replace('Número do pedido', 'Lote'),
    /Line 10: .*no column "Número do pedido"/,
  ],
  [
    'the Recebíveis report',
    'Cielo\r\nDetalhado de recebíveis\r\nData de pagamento;Valor bruto;Status de pagamento;Número do pedido\r\n18/09/2026;1,00;Pago;VGA',
    /"Recebíveis" report/,
  ],
  [
    'an amount that reads two ways',
    PORTAL.replace('1.299,00', '1.299'),
    /Line 11: "R\$ 1.299" could be read/,
  ],
  ['an empty file', '', /empty/],
  ['a PDF', '%PDF-1.7', /PDF/],
  ['a web page', '<html>Login</html>', /neither a CIELO03/],
])('%s is refused with the cause', async ([, content, cause], context) => {
  await expect(read(context, content)).rejects.toThrow(cause);
});

const SHEET = [
  ['Detalhado de vendas'],
  [],
  ['Data da venda', 'Valor bruto', 'Status da venda', 'Número do pedido', 'TID'],
  [new Date(at), 1299, 'Aprovada', 'VGA', '1AB'],
  [new Date(at), 178.77, 'Cancelada', 'VGB', '2AB'],
];
const WORKBOOK = await workbookOf({ Resumo: [['Total', 1477.77]], Vendas: SHEET });

describe('a packed file', () => {
  test.for([
    ['a workbook with a second sheet', () => WORKBOOK],
    ['a ZIP of a workbook', () => zipOf({ 'vendas.xlsx': WORKBOOK })],
    [
      "a ZIP of the portal's CSV, made on a Mac",
      () => zipOf({ 'pasta/vendas.csv': PORTAL, '__MACOSX/._vendas.csv': 'x', '.DS_Store': 'x' }),
    ],
    ['a ZIP of the CIELO types', () => zipOf({ 'CIELO04D_1.TXT': 'x', 'CIELO03D_1.TXT': asFile(DAILY) })],
  ])('is read as %s', async ([, make], context) => {
    expect((await read(context, await make())).map((entry) => entry.slice(0, 3)).slice(0, 2)).toEqual([
      ['VGA', '1AB', 129_900],
      ['VGB', '2AB', 17_877],
    ]);
  });

  test.for([
    [
      'two statements',
      () => zipOf({ 'a.txt': asFile(DAILY), 'b.txt': asFile(DAILY) }),
      /2 files that could be meant \("a.txt", "b.txt"\)/,
    ],
    ['two sheets of sales', () => workbookOf({ Jan: SHEET, Fev: SHEET }), /2 sheets that could be meant/],
    ['half a workbook', () => WORKBOOK.subarray(0, 900), /damaged or cut short/],
    [
      'a workbook that unpacks past the limit',
      () => zipOf({ '[Content_Types].xml': Buffer.alloc(49 * 2 ** 20) }),
      /limit of 48 MiB; save it as CSV/,
    ],
    [
      'a text document',
      () => zipOf({ '[Content_Types].xml': '<Types/>', 'word/document.xml': '<w/>' }),
      /damaged or cut short/,
    ],
  ])('that holds %s is refused with the cause', async ([, make, cause], context) => {
    await expect(read(context, await make())).rejects.toThrow(cause);
  });

  test('gives order codes from a workbook, where they are numbers', async (context) => {
    const workbook = await workbookOf({
      Notas: [['Exportado hoje']],
      Pedidos: [
        ['Pedido', 'Total'],
        [260_082_900, 620.5],
        ['260083184', 1],
      ],
    });
    expect((await readCodeFile(scratchFile(context, workbook))).codes).toEqual(['260082900', '260083184']);
  });
});

test.for([
  ['a daily file', asFile(DAILY)],
  ['an export', PORTAL],
])("%s of another merchant is refused where the merchant's number is set", async ([, content], context) => {
  await expect(read(context, content, ['1111111111'])).rejects.toThrow('merchant 1234567890');
  expect(await read(context, content, ['1111111111', '01234567890'])).not.toEqual([]);
});

test.each([
  ['1.234.567,8', 123_456_780],
  ['1 299,00', 129_900],
  ['1299', 129_900],
  ['-R$ 5,00', -500],
  ['1.7877E+02', 17_877],
  ['0.30000000000000004', 30],
])('%s is %i cents', (cell, cents) => {
  expect(readMoney(cell)).toEqual({ ok: true, value: cents });
});

test('no cell of the report can become a formula, or a rounded number', async () => {
  const settings = { locale: 'pt-BR', calendar: { zone: 'America/Sao_Paulo' } };
  const charge = {
    paymentId: 'p',
    requestId: 'VGA',
    tid: '10203040500000000001',
    amountCents: 129_950,
    cause: 'late-charge',
    chargedAt: new Date(at),
    foundAt: new Date(at),
    refundBy: new Date(at),
    refundedAt: null,
    duplicate: false,
  };
  const purchases = ['=1+1', ' @SUM(A1)', '-2', 'a;=b', '12-3', ' 007'];
  const charges = Readable.from([purchases.map((purchaseId) => ({ ...charge, purchaseId }))]);
  const parts = await Readable.from(reportOf(charges, { settings, now: new Date(at + 1) }).parts).toArray();
  const [header, ...rows] = parts.join('').trim().split('\r\n');
  expect(header).toContain('Pagamento;Compra;Requisição;TID;Valor');
  expect(rows.map((row) => /^p;(.*);VGA/.exec(row)[1])).toEqual([
    "'=1+1",
    "'@SUM(A1)",
    "'-2",
    '"a;=b"',
    "'12-3",
    "'007",
  ]);
  expect(rows[0]).toMatch(/;'10203040500000000001;1299,50;late-charge;18\/09\/2026 22:30:00;.*;;sim;não$/);
});
