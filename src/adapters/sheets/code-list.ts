import { parse } from 'csv-parse/sync';
import { excerpt } from '../../platform/text.ts';
import {
  type CsvRow,
  csvOptions,
  isRounded,
  keyOf,
  requireText,
  SEPARATORS,
  unreadableFile,
  unwrap,
} from './sheet.ts';

export const MAX_LIST_BYTES = 10 * 1024 * 1024;

export interface CodeList {
  codes: string[];
  /** Lines among or after the codes that were taken for notes or totals. */
  skippedLines: number[];
}

interface Row {
  line: number;
  cells: string[];
}

/** The rows below any header, and the columns that hold codes. */
interface Table {
  rows: Row[];
  columns: number[];
}

// Most telling first: beside "Código do pedido", a plain "Código" is something else's.
const HEADINGS = [
  /^((co?d(igo)?s?|n(u?m(ero)?|[or]|ro)?s?|id)(d[aeo]s?)?(pedidos?(pied)?|pied)|pedidopied|order(code|number|no|id)s?|pied(code)?)$/,
  /^(pedidos?|orders?|co?d(igo)?s?|codes?|nu?mero)$/,
];

const FAILED_FORMULA = /^(#[A-Z/]+\d?[!?]?|n\/[ad]|nan|inf(inity)?)$/i;

/** Reads order codes, one a line or in a column of a spreadsheet's export. */
export function readCodeList(file: Buffer, column?: string): CodeList {
  requireText(file);
  const readings = SEPARATORS.flatMap((separator) => rowsOf(file, separator));
  if (readings.length === 0)
    throw unreadableFile('the file is not a list or a CSV: a quote is left open, or a line is too long');
  const patterns = column ? [{ test: (key: string) => key === keyOf(column) }] : HEADINGS;
  const table = underHeading(readings, patterns) ?? (column ? undefined : withoutHeading(readings));
  if (!table)
    throw unreadableFile(
      column
        ? `no column is named "${column}"`
        : 'no column plainly holds order codes; name it with --column',
    );

  const list: CodeList = { codes: [], skippedLines: [] };
  for (const row of table.rows) {
    const codes = isTotal(row) ? [] : table.columns.flatMap((index) => codeIn(row.cells[index]) ?? []);
    if (codes.length > 0) list.codes.push(...codes);
    else if (isNote(row)) list.skippedLines.push(row.line);
    else throw notACode(row, table.columns[0] ?? 0);
  }
  if (list.codes.length === 0) throw unreadableFile('the file holds no order codes');
  return { ...list, codes: [...new Set(list.codes)] };
}

/** The file as read with one separator, unless it cannot be. */
function rowsOf(file: Buffer, separator: string): Row[][] {
  try {
    const records = parse(file, csvOptions(separator)) as unknown as CsvRow[];
    const rows = records.map(({ record, info }) => ({ line: info.lines, cells: record.map(unwrap) }));
    return [rows.filter(({ cells }) => cells.some(Boolean))];
  } catch {
    return [];
  }
}

function codeIn(cell = ''): string | undefined {
  const value = cell.normalize('NFKC').replace(/^#/, '');
  const [, unit = '', decimals = '', exponent] = /^(\d)[.,](\d+)e\+(\d+)$/i.exec(value) ?? [];
  if (decimals.length === Number(exponent)) return unit + decimals;
  // As a spreadsheet formats a number: 260.082.900, or 260082900,00.
  const [, whole] = /^(\d+|\d{1,3}(?:([.,\s])\d{3})(?:\2\d{3})+)(?:[.,]0{1,2})?$/.exec(value) ?? [];
  if (whole) return whole.replace(/\D/g, '');
  return /^(?=.*\d)(?!\d{4}-\d\d-\d\d$)[A-Za-z0-9][\w-]{0,63}$/.test(value) ? value : undefined;
}

const filled = ({ cells }: Row): string[] => cells.filter(Boolean);

// The whole cell, since a customer may be called Total Solar.
const isTotal = (row: Row): boolean =>
  /^((sub|grand)?tota(l|is)|soma)(geral|depedidos)?$/.test(keyOf(filled(row)[0] ?? ''));

// A line that may stand for an order is never passed over: that order would be sent a second time.
function isNote(row: Row): boolean {
  const [first = '', ...others] = filled(row);
  if (isTotal(row)) return true;
  if (FAILED_FORMULA.test(first)) return false;
  return (
    row.cells.some((cell) => HEADINGS.some((heading) => heading.test(keyOf(cell)))) ||
    (others.length === 0 && !/\d{6}|\d\.\d{3}\.\d/.test(first) && !isRounded(first))
  );
}

function notACode({ line, cells }: Row, index: number): Error {
  const value = cells[index] ?? '';
  if (isRounded(value))
    return unreadableFile(
      `the spreadsheet rounded a code to ${value}; format the column as text and export it again`,
      line,
    );
  return unreadableFile(
    value ? `"${excerpt(value, 40)}" is not an order code` : 'there is no order code',
    line,
  );
}

function underHeading(readings: Row[][], patterns: Pick<RegExp, 'test'>[]): Table | undefined {
  const found = patterns.flatMap((pattern, rank) =>
    readings.flatMap((rows) => {
      const columnsOf = ({ cells }: Row): number[] =>
        cells.flatMap((cell, index) => (pattern.test(keyOf(cell)) ? [index] : []));
      // A title may be the one word "Pedidos", so the header is the row that codes follow.
      const at = rows.findIndex((row, index) =>
        columnsOf(row).some((column) => looksLikeCode(rows[index + 1]?.cells[column])),
      );
      const header = rows[at];
      return header ? [{ rank, header, rows: rows.slice(at + 1), columns: columnsOf(header) }] : [];
    }),
  );
  const [best] = found.sort((a, b) => filled(b.header).length - filled(a.header).length || a.rank - b.rank);
  if (best && best.columns.length > 1) {
    const names = best.columns
      .map((index) => `"${excerpt(best.header.cells[index] ?? '', 40)}"`)
      .join(' and ');
    throw unreadableFile(
      `${names} could each hold the order codes; name one with --column`,
      best.header.line,
    );
  }
  return best;
}

const looksLikeCode = (cell = ''): boolean =>
  codeIn(cell) !== undefined || isRounded(cell) || FAILED_FORMULA.test(cell);

/** With no heading, the codes are all that the lines hold, or the one column of PIED's nine digits. */
function withoutHeading(readings: Row[][]): Table | undefined {
  const isNineDigits = (cell?: string): boolean => /^\d{9}$/.test(codeIn(cell) ?? '');
  const tables = readings.flatMap((all) => {
    const start = all.findIndex(
      (row) => row.cells.some(isNineDigits) || (filled(row).length === 1 && looksLikeCode(filled(row)[0])),
    );
    const first = all[start];
    if (!first) return [];
    // Above the first code there may be a title, but nothing that could be an order.
    const rows = all.filter((row, index) => index >= start || /\d{6}/.test(row.cells.join(' ')));
    const used = first.cells.flatMap((cell, index) => (cell ? [index] : []));
    const columns = used.length === 1 ? used : used.filter((index) => isNineDigits(first.cells[index]));
    const isPlain = columns.length === 1 || columns.length === used.length;
    return isPlain && rows.every((row) => used.length > 1 || filled(row).length === 1 || isNote(row))
      ? [{ rows, columns }]
      : [];
  });
  const count = ({ rows, columns }: Table): number =>
    rows.filter(({ cells }) => codeIn(cells[columns[0] ?? 0])).length;
  return tables.sort((a, b) => count(b) - count(a))[0];
}
