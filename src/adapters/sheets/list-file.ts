import { readFile, stat } from 'node:fs/promises';
import { parse } from 'csv-parse/sync';
import { Problem } from '../../platform/http/problem.ts';
import { type CodeTable, findCodeTable, type Row } from './code-table.ts';
import { FILE, FILE_REFUSAL } from './messages.ts';
import { type CsvRow, csvOptions, requireText, SEPARATORS, unreadableFile, unwrap } from './sheet.ts';
import { unpack } from './unpack.ts';

// What a list of codes and an ERP's export have in common: from a file to the rows that hold order codes.

const MAX_LIST_MIB = 10;

/** The file as text. It may also be a workbook or a ZIP archive. */
export async function openList(given: string): Promise<Buffer> {
  const maxBytes = MAX_LIST_MIB * 2 ** 20;
  if ((await stat(given)).size > maxBytes)
    throw new Problem(413, 'too-large', FILE_REFUSAL.tooLarge({ mib: MAX_LIST_MIB }));
  const { path, remove } = await unpack(given, {
    maxBytes,
    isFile: () => true,
    isSheet: (start) => /(?<!\d)\d{9}(?!\d)/.test(start),
  });
  return readFile(path).finally(remove);
}

export function codeTableIn(file: Buffer, heading: string | undefined): CodeTable {
  requireText(file);
  const readings = SEPARATORS.flatMap((separator) => rowsOf(file, separator));
  if (readings.length === 0) throw unreadableFile(FILE.notList());
  const table = findCodeTable(readings, heading);
  // A note may have a phone number on a line of its own. A row that was swallowed brings its separators along.
  const holdsRow = (cell: string, column: number): boolean =>
    /[\r\n]\s*\d{9}\b/.test(cell) &&
    ([column, 'all'].includes(table.column) || SEPARATORS.some((separator) => cell.includes(separator)));
  const joined = table.rows.find(({ cells }) => cells.some(holdsRow));
  if (joined) throw unreadableFile(FILE.joinedRows(), joined.line);
  return table;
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
