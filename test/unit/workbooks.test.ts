import { expect, test } from 'vitest';
import { readStatement } from '../../src/adapters/cielo/statement/read.ts';
import { readCodeFile } from '../../src/adapters/sheets/code-list.ts';
import { readErpFile } from '../../src/adapters/sheets/erp-list.ts';
import { plainWorkbookOf, zipOf } from '../support/archives.ts';
import { scratchFile } from '../support/fixtures.ts';

const text = (value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
const number = (value) => `<c><v>${value}</v></c>`;
const row = (...cells) => `<row>${cells.join('')}</row>`;

/** Gives each cell and row its address, as spreadsheets do. */
function addressed(rows) {
  let [line, column] = [0, 0];
  return rows.replace(/<(row|c)\b/g, (tag) => {
    [line, column] = tag === '<row' ? [line + 1, 0] : [line, column + 1];
    return `${tag} r="${column ? String.fromCharCode(64 + column) : ''}${line}"`;
  });
}

const orders = ({ note = '<c/>', code = number(260082900) } = {}) =>
  row(text('Observação'), text('Pedido'), text('Total')) +
  row(note, code, '<c s="2"><v>620.5</v></c>') +
  row(text('à vista'), text('260083184'), number(1));

const withEnd = async (file, end) => Buffer.concat([await file, Buffer.from(end)]);
const withNote = (note) => () => plainWorkbookOf([addressed(orders({ note }))]);

test.concurrent.for([
  ['whose cells have no address', () => plainWorkbookOf([orders()])],
  ['with a line break after its end', () => withEnd(plainWorkbookOf([addressed(orders())]), '\r\n')],
  [
    'in a ZIP with a line break after its end',
    async () => withEnd(zipOf({ 'a.xlsx': await plainWorkbookOf([addressed(orders())]) }), '\n'),
  ],
  ['packed as ZIP64', () => plainWorkbookOf([addressed(orders())], { forceZip64Format: true })],
  ['that states too few rows', () => plainWorkbookOf([orders()], { head: '<dimension ref="A1:C2"/>' })],
  [
    'that still lists a module of macros from an old Excel',
    () =>
      plainWorkbookOf([orders()], {
        listed: '<sheet name="Módulo1" sheetId="9" state="veryHidden" r:id=""/>',
      }),
  ],
  ['whose tags have a prefix', () => plainWorkbookOf([orders().replace(/<(\/?)/g, '<$1x:')])],
  [
    'with an empty shared text before one in two fonts',
    () =>
      plainWorkbookOf([orders({ code: '<c t="s"><v>1</v></c>' })], {
        texts:
          '<si/><si><r><t>2600</t></r><r><rPr><b/></rPr><t>8290&#48;</t></r></si><si><t>260099999</t></si>',
      }),
  ],
  [
    'with a code formatted as a date',
    () => plainWorkbookOf([orders({ code: '<c s="1"><v>260082900</v></c>' })]),
  ],
  [
    'with a note in a column that has no heading',
    () => plainWorkbookOf([orders().replace(/<\/row>$/, `${text('ok')}$&`)]),
  ],
  ['with a text that does not exist in another column', withNote('<c t="s"><v>7</v></c>')],
  ['with an impossible date in another column', withNote('<c s="1"><v>11987654321</v></c>')],
  ['with a date that is no date in another column', withNote('<c t="d"><v>00/00/0000</v></c>')],
  ['with a formula that was never worked out in another column', withNote('<c t="str"><f>B2</f></c>')],
  ['with a failed formula in another column', withNote('<c t="e"><v>#SPILL!</v></c>')],
  ['with an empty text in another column', withNote('<c t="inlineStr"/>')],
  ['with a style that does not exist in another column', withNote('<c s="9"><v>1</v></c>')],
  ['with a phone number on a second line in another column', withNote(text('Ligar:\n987654321'))],
])('a workbook %s is read', async ([, make], context) => {
  const path = scratchFile(context, await make());
  context.expect(await readErpFile(path)).toMatchObject({
    260082900: { totalCents: 62_050 },
    260083184: { totalCents: 100 },
  });
});

test.concurrent.for([
  ['a failed formula', '<c t="e"><v>#REF!</v></c>', /Line 2: "#REF!" is not an order code/],
  ['a text that does not exist', '<c t="s"><v>7</v></c>', /Line 2: "#REF!" is not an order code/],
  ['two codes', text('260082900\n260082901'), /Line 2: "260082900 260082901" is not an order code/],
])('%s in the column of codes is refused, and not passed over', async ([, code, cause], context) => {
  const path = scratchFile(context, await plainWorkbookOf([orders({ code })]));
  await context.expect(readCodeFile(path)).rejects.toThrow(cause);
});

test('a date is no order code, and a skipped line has the number of its row', async (context) => {
  const rows = `<row r="3"><c s="1"><v>46283</v></c></row><row><c r="AA4" s="3"><v>46283</v></c></row>${row(number(260082900))}`;
  expect(await readCodeFile(scratchFile(context, await plainWorkbookOf([rows])))).toEqual({
    codes: ['260082900'],
    skippedLines: [3, 4],
  });
});

test('a sheet that cannot be read is not left out in silence', async (context) => {
  const broken = `${orders()}<row><c>`;
  const path = scratchFile(context, await plainWorkbookOf([orders(), broken]));
  await expect(readCodeFile(path)).rejects.toThrow(/damaged or cut short/);
});

test('a small workbook whose cells lie far apart is refused before it fills the disk', async (context) => {
  const rows = Array.from({ length: 4000 }, (_, index) => row(`<c r="XFD${index + 1}"><v>1</v></c>`));
  const path = scratchFile(context, await plainWorkbookOf([rows.join('')]));
  await expect(readCodeFile(path)).rejects.toThrow('too many cells');
});

test('a workbook that is larger than it says is refused', async (context) => {
  const file = await plainWorkbookOf([orders() + ' '.repeat(2 ** 20)]);
  // The size in the directory's last record, which is the sheet's.
  file.writeUInt32LE(100, file.lastIndexOf('PK\x01\x02') + 24);
  await expect(readCodeFile(scratchFile(context, file))).rejects.toThrow(/damaged or cut short/);
});

test('a TID that is a long number keeps every digit, and a last row may end in an empty cell', async (context) => {
  const sale = (reference, tid) => row(number(5), text('Aprovada'), text(reference), tid);
  const rows = [
    row(...['Valor bruto', 'Status da venda', 'Número do pedido', 'TID'].map(text)),
    sale('VGA', number('10203040512345678901')),
    sale('VGB', number('102030405123')),
    sale('VGC', ''),
  ];
  const tids = [];
  for await (const { tid } of readStatement(scratchFile(context, await plainWorkbookOf([rows.join('')]))))
    tids.push(tid);
  expect(tids).toEqual(['10203040512345678901', '102030405123', null]);
});
