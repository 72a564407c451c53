import type { Options } from 'csv-parse';
import { Problem } from '../../platform/http/problem.ts';
import type { Message } from '../../platform/message.ts';
import { FILE, FILE_KIND, FILE_REFUSAL } from './messages.ts';

// What every file that went through a spreadsheet has in common.

export const SEPARATORS = [';', '\t', ',', '|'];

export function csvOptions(delimiter: string): Options {
  return {
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    bom: true,
    info: true,
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
    max_record_size: 64 * 1024,
  };
}

export interface CsvRow {
  record: string[];
  info: { lines: number };
}

export function unreadableFile(cause: Message, line?: number): Problem {
  return new Problem(
    422,
    'unreadable-file',
    line ? FILE_REFUSAL.atLine({ line, cause }) : FILE_REFUSAL.whole({ cause }),
    { line },
  );
}

const SIGNATURES: [string, Message][] = [
  ['%PDF', FILE_KIND.pdf()],
  ['PK\x03\x04', FILE_KIND.nestedArchive()],
  ['\xd0\xcf\x11\xe0', FILE_KIND.oldWorkbook()],
  ['\x1f\x8b', FILE_KIND.gzip()],
];

/** Refuses, by its first bytes, a file that holds no text at all. */
export function requireText(head: Buffer): void {
  if (head.length === 0) throw unreadableFile(FILE.empty());
  const [, kind] =
    SIGNATURES.find(([signature]) => head.toString('latin1', 0, signature.length) === signature) ?? [];
  if (kind) throw unreadableFile(FILE.notText({ kind }));
}

/**
 * A heading or a status as it is compared: its ASCII letters and digits, in lower case. An accented
 * letter is thereby absent or plain, whichever encoding the file has, so a pattern makes it optional.
 */
export function keyOf(cell: string): string {
  return cell.toLowerCase().replace(/[^a-z0-9]/g, '');
}

/** Takes off what a spreadsheet puts around a value to keep it text. */
export function unwrap(cell: string | undefined): string {
  return (cell ?? '')
    .replace(/^[\s\ufffd]+|[\s\ufffd]+$/g, '')
    .replace(/^=?"(.*)"$|^'(.*?)'?$/, '$1$2')
    .trim();
}

/** Whether a spreadsheet has rounded a long number, as in 2,60083E+08. */
export function isRounded(value: string): boolean {
  return /^\d([.,]\d+)?e\+\d+$/i.test(value);
}
