import { excerpt } from '../../platform/text.ts';
import { codeIn, isPiedCode, isSpoiltCode } from './code-cell.ts';
import { FILE } from './messages.ts';
import { keyOf, unreadableFile } from './sheet.ts';

export interface Row {
  line: number;
  cells: string[];
}

/** The rows that may hold codes, and where in them: one column, or every cell. */
export interface CodeTable {
  rows: Row[];
  column: number | 'all';
  /** If it was by their heading that the codes were found. */
  header?: Row;
}

// Most telling first: beside "Código do pedido", a plain "Código" is something else's.
const HEADINGS = [
  /^((co?d(igo)?s?|n(u?m(ero)?|[or]|ro)?s?|id)(d[aeo]s?)?(pedidos?(pied)?|pied)|pedidopied|order(code|number|no|id)s?|pied(code)?)$/,
  /^(pedidos?|orders?|co?d(igo)?s?|codes?|nu?mero)$/,
];

export const filled = ({ cells }: Row): string[] => cells.filter(Boolean);

/** `readings` are the same file as split by each separator. */
export function findCodeTable(readings: Row[][], heading: string | undefined): CodeTable {
  const table = underHeading(readings, heading) ?? (heading ? undefined : withoutHeading(readings));
  if (table) return table;
  if (heading) throw unreadableFile(FILE.noSuchColumn({ column: heading }));
  const isHeader = (row?: Row): boolean =>
    HEADINGS.some((pattern) => row?.cells.some((cell) => pattern.test(keyOf(cell))));
  throw unreadableFile(
    readings.some((rows) => isHeader(rows.at(-1))) ? FILE.noCodes() : FILE.noPlainColumn(),
  );
}

function underHeading(readings: Row[][], named: string | undefined): CodeTable | undefined {
  const rankOf = (cell: string): number =>
    named
      ? Number(keyOf(cell) === keyOf(named)) - 1
      : HEADINGS.findIndex((heading) => heading.test(keyOf(cell)));
  const candidates = readings.flatMap((rows) => {
    const firstCode = rows.findIndex(({ cells }) => cells.some(isPiedCode));
    return rows.slice(0, firstCode === -1 ? 100 : firstCode).flatMap((header, at) =>
      header.cells
        .map((name, column) => ({ header, name, column, rank: rankOf(name) }))
        .filter(({ rank }) => rank >= 0)
        .map((candidate) => ({ ...candidate, rows: rows.slice(at + 1) }))
        .filter(({ rows: below, column }) =>
          below.some(({ cells }) => codeIn(cells[column]) ?? isSpoiltCode(cells[column])),
        ),
    );
  });
  // A title may be the one word "Pedidos", so the widest such row is the header.
  const [best, second] = candidates.sort(
    (a, b) =>
      filled(b.header).length - filled(a.header).length || a.rank - b.rank || countCodes(b) - countCodes(a),
  );
  if (!best) return undefined;

  // The ERP's export has the ERP's own number under "Pedido", and PIED's somewhere else.
  const other =
    named || holdsPiedCodes(best.rows, best.column)
      ? -1
      : best.header.cells.findIndex((_, column) => countCodes({ ...best, column }) > countCodes(best));
  const rival =
    second?.header === best.header && second.rank === best.rank ? second.name : best.header.cells[other];
  if (rival === undefined) return best;
  throw unreadableFile(
    FILE.rivalColumns({ first: excerpt(best.name, 40), second: excerpt(rival, 40) }),
    best.header.line,
  );
}

function countCodes({ rows, column }: { rows: Row[]; column: number }): number {
  return rows.filter(({ cells }) => isPiedCode(cells[column])).length;
}

function holdsPiedCodes(rows: Row[], column: number): boolean {
  return 2 * countCodes({ rows, column }) >= Math.max(1, rows.filter(({ cells }) => cells[column]).length);
}

/** With no heading, the codes are all that the lines hold, or the one column of nine-digit numbers. */
function withoutHeading(readings: Row[][]): CodeTable | undefined {
  const tables = readings.flatMap((rows): (CodeTable & { found: number })[] => {
    const coded = rows.filter(
      (row) => row.cells.some(isPiedCode) || (filled(row).length === 1 && codeIn(filled(row)[0])),
    );
    const found = coded.length;
    if (found === 0) return [];
    if (coded.every((row) => filled(row).length === 1 || filled(row).every(isPiedCode)))
      return [{ rows, column: 'all', found }];
    const [column, ...others] = (coded[0] as Row).cells.flatMap((_, index) =>
      holdsPiedCodes(coded, index) ? [index] : [],
    );
    return column !== undefined && others.length === 0 ? [{ rows, column, found }] : [];
  });
  return tables.sort((a, b) => b.found - a.found)[0];
}
