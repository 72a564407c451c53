import { readFile, stat } from 'node:fs/promises';
import { parse } from 'csv-parse/sync';
import { excerpt } from '../../platform/text.ts';
import { codeIn, isPiedCode, isSpoiltCode } from './code-cell.ts';
import { filled, findCodeTable, type Row } from './code-table.ts';
import { FILE } from './messages.ts';
import {
  type CsvRow,
  csvOptions,
  isRounded,
  requireText,
  SEPARATORS,
  unreadableFile,
  unwrap,
} from './sheet.ts';
import { unpack } from './unpack.ts';

const MAX_LIST_BYTES = 10 * 1024 * 1024;

export interface CodeList {
  codes: string[];
  /** Lines with no code, taken for titles, notes or totals. */
  skippedLines: number[];
}

/** The same for a file, which may also be a workbook or a ZIP archive. */
export async function readCodeFile(given: string, heading?: string): Promise<CodeList> {
  if ((await stat(given)).size > MAX_LIST_BYTES)
    throw new Error('The file is larger than the limit of 10 MiB');
  const { path, remove } = await unpack(given, {
    maxBytes: MAX_LIST_BYTES,
    isFile: () => true,
    isSheet: (start) => /(?<!\d)\d{9}(?!\d)/.test(start),
  });
  return readCodeList(await readFile(path).finally(remove), heading);
}

/**
 * Reads order codes, one a line or in a column of a spreadsheet's export. An order left off the list
 * would be sent a second time, so a line that may stand for one is never passed over.
 */
export function readCodeList(file: Buffer, heading?: string): CodeList {
  requireText(file);
  const readings = SEPARATORS.flatMap((separator) => rowsOf(file, separator));
  if (readings.length === 0) throw unreadableFile(FILE.notList());
  const { rows, column } = findCodeTable(readings, heading);
  const lastPiedCode = rows.findLastIndex(({ cells }) => cells.some(isPiedCode));

  const codes: string[] = [];
  const skippedLines: number[] = [];
  for (const [index, row] of rows.entries()) {
    if (row.cells.some((cell) => /[\r\n]\s*\d{9}\b/.test(cell)))
      throw unreadableFile(FILE.joinedRows(), row.line);
    const cells = column === 'all' ? filled(row) : [row.cells[column] ?? ''];
    const found = cells.flatMap((cell) => codeIn(cell) ?? []);
    const isCount = lastPiedCode >= 0 && index > lastPiedCode && /^\d{1,6}$/.test(found.join());
    if (found.length === cells.length && !isCount && !isSum(row, found, codes)) codes.push(...found);
    else if (found.length === cells.length) skippedLines.push(row.line);
    else skippedLines.push(requireNote(row, cells));
  }
  if (codes.length === 0) throw unreadableFile(FILE.noCodes());
  return { codes: [...new Set(codes)], skippedLines };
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

// The label alone is not enough: a customer may be called Total.
function isSum(row: Row, [code]: string[], above: string[]): boolean {
  return (
    /total|soma/i.test(filled(row)[0] ?? '') &&
    Number(code) === above.reduce((sum, other) => sum + Number(other), 0)
  );
}

function requireNote({ line, cells }: Row, codeCells: string[]): number {
  const spoilt = codeCells.find((cell) => !codeIn(cell) && isSpoiltCode(cell));
  if (spoilt && isRounded(spoilt)) throw unreadableFile(FILE.roundedCode({ cell: spoilt }), line);
  if (spoilt) throw unreadableFile(FILE.notCode({ cell: excerpt(spoilt, 40) }), line);
  if (cells.some(isPiedCode)) throw unreadableFile(FILE.strayCode(), line);
  return line;
}
