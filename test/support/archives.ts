import { buffer } from 'node:stream/consumers';
import writeWorkbook from 'write-excel-file/node';
import yazl from 'yazl';

/** `files` has each file's content under its name. */
export function zipOf(files, options = {}) {
  const zip = new yazl.ZipFile();
  for (const [name, content] of Object.entries(files)) zip.addBuffer(Buffer.from(content), name, options);
  zip.end(options);
  return buffer(zip.outputStream);
}

/** `sheets` has each sheet's rows under its name. */
export function workbookOf(sheets) {
  const named = Object.entries(sheets).map(([sheet, data]) => ({ sheet, data, dateFormat: 'dd/mm/yyyy' }));
  return writeWorkbook(named).toBuffer();
}

const OFFICE = 'http://schemas.openxmlformats.org';
const RELATIONS = `${OFFICE}/officeDocument/2006/relationships`;
const MAIN = `xmlns="${OFFICE}/spreadsheetml/2006/main"`;

/** A workbook as a program with no library writes one. `sheets` has the XML of each sheet's rows. Styles 1 and 3 are
 * dates, and 2 is reais. `texts` is the XML of the shared texts, and `listed` that of further entries in the list of sheets. */
export function plainWorkbookOf(sheets, { head = '', texts = '', listed = '', ...options } = {}) {
  const each = (write) => sheets.map((_, index) => write(index + 1)).join('');
  const part = (name, type) =>
    `<Override PartName="/xl/${name}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;
  const link = (id, type, name) =>
    `<Relationship Id="${id}" Type="${RELATIONS}/${type}" Target="${name}.xml"/>`;
  const links = (list) =>
    `<Relationships xmlns="${OFFICE}/package/2006/relationships">${list}</Relationships>`;
  const files = {
    '[Content_Types].xml': `<Types xmlns="${OFFICE}/package/2006/content-types">${part('workbook', 'sheet.main')}${part('styles', 'styles')}${part('sharedStrings', 'sharedStrings')}${each((n) => part(`worksheets/sheet${n}`, 'worksheet'))}</Types>`,
    '_rels/.rels': links(link('w', 'officeDocument', 'xl/workbook')),
    'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${RELATIONS}"><sheets>${each((n) => `<sheet name="Aba ${n}" sheetId="${n}" r:id="s${n}"/>`)}${listed}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': links(
      link('t', 'styles', 'styles') +
        link('x', 'sharedStrings', 'sharedStrings') +
        each((n) => link(`s${n}`, 'worksheet', `worksheets/sheet${n}`)),
    ),
    'xl/sharedStrings.xml': `<sst ${MAIN}>${texts}</sst>`,
    'xl/styles.xml': `<styleSheet ${MAIN}><numFmts><numFmt numFmtId="164" formatCode="[Red]&quot;R$ &quot;0.00"/><numFmt numFmtId="165" formatCode="dd/mm/yyyy"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></styleSheet>`,
  };
  for (const [index, rows] of sheets.entries())
    files[`xl/worksheets/sheet${index + 1}.xml`] =
      `<worksheet ${MAIN}>${head}<sheetData>${rows}</sheetData></worksheet>`;
  return zipOf(files, options);
}
