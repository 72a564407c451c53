import { stringify } from 'csv-stringify/sync';
import { DateTime } from 'luxon';
import type { Settings } from '../config/settings.ts';
import { languageOf } from '../language.ts';
import type { Download } from './route.ts';

/** A string always stays text. A `number` is a count, and `{ cents }` an amount in reais. */
export type Cell = string | number | boolean | Date | { cents: number | null } | null | undefined;

export type CsvColumn<Row> = [heading: string, cell: (row: Row) => Cell];

/**
 * A file as a Brazilian spreadsheet opens it, whatever the language: `;`, a decimal comma, day first, and a
 * BOM for the accents. It holds one batch at a time. The headings go out with the first batch, so that a
 * failure to read it is still answered as an error.
 */
export function csvDownload<Row>(
  settings: Pick<Settings, 'locale' | 'calendar'>,
  name: string,
  columns: readonly CsvColumn<Row>[],
  batches: AsyncIterable<readonly Row[]>,
): Download {
  const { say } = languageOf(settings);
  const write = (cell: Cell): string | number => {
    if (cell === null || cell === undefined) return '';
    if (typeof cell === 'string') return asText(cell);
    if (typeof cell === 'number') return String(cell);
    if (typeof cell === 'boolean') return cell ? say('yes', 'sim') : say('no', 'não');
    if (cell instanceof Date)
      return DateTime.fromJSDate(cell, { zone: settings.calendar.zone }).toFormat('dd/MM/yyyy HH:mm:ss');
    return cell.cents === null ? '' : cell.cents;
  };
  async function* parts(): AsyncGenerator<string> {
    let headings = `\uFEFF${linesOf([columns.map(([heading]) => heading)])}`;
    for await (const rows of batches) {
      yield headings + linesOf(rows.map((row) => columns.map(([, cell]) => write(cell(row)))));
      headings = '';
    }
    if (headings) yield headings;
  }
  return { name, parts: parts() };
}

/** A number is an amount in cents. The library lets only a number begin with a minus. */
function linesOf(rows: (string | number)[][]): string {
  // With Windows line ends, the library would leave a lone line feed unquoted.
  return stringify(rows, {
    delimiter: ';',
    record_delimiter: 'windows',
    quoted_match: /[\r\n]/,
    escape_formulas: true,
    cast: { number: (cents) => (cents / 100).toFixed(2).replace('.', ',') },
  });
}

// A spreadsheet rounds a long number, drops leading zeros, and reads 12-3 as a date. Some trim a cell before
// they look for a formula.
function asText(value: string): string {
  const text = value.trimStart();
  const wouldChange = /^(0\d+|\d{12,}|\d+e[+-]?\d+|\d+([.,/:-]\d+){1,2})\s*$/i.test(text);
  return wouldChange ? `'${text}` : text;
}
