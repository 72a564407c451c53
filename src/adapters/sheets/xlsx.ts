import { posix } from 'node:path';
import { DAY } from '../../platform/time.ts';
import type { NamedFile } from './workbook.ts';
import { type Element, elementsIn } from './xml-elements.ts';

// The text of a workbook's cells, by ECMA-376. What one cell holds never fails the file, since its column may not matter.
//
// No workbook library does this within the memory allowed. read-excel-file and ExcelJS refuse cells with no address, and
// after an empty `<si/>` SheetJS gives each cell another cell's text.

export interface Sheet {
  name: string;
  /** Only those that hold anything. Lines count from 1, and an empty cell is a hole. */
  rows: () => AsyncGenerator<{ line: number; cells: (string | undefined)[] }>;
}

/** What the sheets have in common. */
interface Book {
  texts: string[];
  isDateStyle: boolean[];
  dayZero: number;
}

/** `parts` is what the workbook's archive holds. */
export async function sheetsOf(parts: NamedFile[]): Promise<Sheet[]> {
  const listed = await all(elementsIn(pathOf(parts, 'xl/workbook.xml'), 'workbookPr', 'sheet'));
  const links = await linksOf(parts);
  // Some programs name styles or texts that they do not write.
  async function* linked(type: string, ...names: string[]): AsyncGenerator<Element> {
    const part = partNamed(parts, links.find((link) => link.type === type)?.target);
    if (part) yield* elementsIn(part.path, ...names);
  }
  const isFrom1904 = listed.some(({ attributes }) => ['1', 'true'].includes(attributes.date1904 ?? ''));
  const book: Book = {
    texts: [],
    isDateStyle: dateStyles(await all(linked('styles', 'numFmts', 'cellXfs'))),
    dayZero: isFrom1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30),
  };
  for await (const item of linked('sharedStrings', 'si')) book.texts.push(textIn(item));

  // A workbook that began in an old Excel lists its modules of macros as sheets, with an empty link and no cells.
  return listed
    .filter(({ name, attributes }) => name === 'sheet' && attributes.id !== '')
    .map(({ attributes: { id, name = '' } }) => {
      const path = pathOf(parts, links.find((link) => link.id === id)?.target ?? name);
      return { name, rows: () => rowsOf(path, book) };
    });
}

function partNamed(parts: NamedFile[], wanted: string | undefined): NamedFile | undefined {
  return parts.find(({ name }) => name.replaceAll('\\', '/').toLowerCase() === wanted?.toLowerCase());
}

function pathOf(parts: NamedFile[], wanted: string): string {
  const part = partNamed(parts, wanted);
  if (!part) throw new Error(`no ${wanted}`);
  return part.path;
}

async function linksOf(parts: NamedFile[]): Promise<{ id: string; type: string; target: string }[]> {
  const links = await all(elementsIn(pathOf(parts, 'xl/_rels/workbook.xml.rels'), 'Relationship'));
  return links.map(({ attributes: { Id = '', Type = '', Target = '' } }) => ({
    id: Id,
    type: posix.basename(Type),
    target: posix.resolve('/xl', Target).slice(1),
  }));
}

async function all(elements: AsyncIterable<Element>): Promise<Element[]> {
  const list: Element[] = [];
  for await (const element of elements) list.push(element);
  return list;
}

const BUILT_IN_DATES = /^(1[4-9]|2[0-2]|4[5-7])$/;

function dateStyles(lists: Element[]): boolean[] {
  const attributesIn = (list: string): Element['attributes'][] =>
    lists.find(({ name }) => name === list)?.children.map(({ attributes }) => attributes) ?? [];
  const formats = new Map(attributesIn('numFmts').map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
  return attributesIn('cellXfs').map(({ numFmtId = '' }) => {
    // Quoted or escaped text and brackets, as in [Red] or [$R$-416], say nothing of the value.
    const format = formats.get(numFmtId)?.replace(/"[^"]*"|[\\_*].|\[[^\]]*\]/g, '');
    return format === undefined ? BUILT_IN_DATES.test(numFmtId) : /[dyh]|mm/i.test(format);
  });
}

/** A row or a cell with no address follows the one before it. */
async function* rowsOf(path: string, book: Book): ReturnType<Sheet['rows']> {
  let line = 0;
  for await (const row of elementsIn(path, 'row')) {
    line = Math.max(Number(row.attributes.r) || 0, line + 1);
    const cells: string[] = [];
    let column = -1;
    for (const cell of row.children.filter(({ name }) => name === 'c')) {
      column = columnOf(cell.attributes.r) ?? column + 1;
      const value = valueOf(cell, book);
      if (value) cells[column] = value;
    }
    if (cells.length > 0) yield { line, cells };
  }
}

/** A1 is in column 0, and AA1 in 26. */
function columnOf(address = ''): number | undefined {
  const letters = /^[A-Z]{1,3}/i.exec(address)?.[0].split('');
  return letters && letters.reduce((sum, letter) => sum * 26 + Number.parseInt(letter, 36) - 9, 0) - 1;
}

// The last day of 9999. No spreadsheet shows a larger number as a date.
const LAST_DAY = 2_958_465;

/** A number stays as it was written, so that a long code is not rounded here. */
function valueOf({ attributes: { t: type = 'n', s: style = '0' }, children }: Element, book: Book): string {
  const held = children.find(({ name }) => name === (type === 'inlineStr' ? 'is' : 'v'));
  if (held?.name === 'is') return textIn(held);
  const written = held?.text.trim();
  if (!written) return '';
  if (type === 's') return book.texts[Number(written)] ?? '#REF!';
  if (type === 'b') return String(written === '1');
  if (type === 'd') return written.slice(0, 10);
  const isDate = type === 'n' && book.isDateStyle[Number(style)] && Math.abs(Number(written)) <= LAST_DAY;
  return isDate ? new Date(book.dayZero + Number(written) * DAY).toISOString().slice(0, 10) : written;
}

/** Text is whole, or in runs that each have a font. A control character is written as in _x000D_. */
function textIn({ children }: Element): string {
  return children
    .flatMap((child) => (child.name === 'r' ? child.children : child))
    .map(({ name, text }) => (name === 't' ? text : ''))
    .join('')
    .replace(/_x([0-9A-F]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}
