import { excerpt } from '../../platform/text.ts';
import { codeIn, isPiedCode, isSpoiltCode } from './code-cell.ts';
import { filled, type Row } from './code-table.ts';
import { codeTableIn, openList } from './list-file.ts';
import { FILE } from './messages.ts';
import { isRounded, unreadableFile } from './sheet.ts';

interface CodeList {
  codes: string[];
  /** Lines with no code, taken for titles, notes or totals. */
  skippedLines: number[];
}

/** The same for a file, which may also be a workbook or a ZIP archive. */
export async function readCodeFile(given: string, heading?: string): Promise<CodeList> {
  return readCodeList(await openList(given), heading);
}

/**
 * Reads order codes, one a line or in a column of a spreadsheet's export. An order left off the list
 * would be sent a second time, so a line that may stand for one is never passed over.
 */
export function readCodeList(file: Buffer, heading?: string): CodeList {
  const { rows, column } = codeTableIn(file, heading);
  const lastPiedCode = rows.findLastIndex(({ cells }) => cells.some(isPiedCode));

  const codes: string[] = [];
  const skippedLines: number[] = [];
  for (const [index, row] of rows.entries()) {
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
