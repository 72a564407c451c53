import { excerpt } from '../../platform/text.ts';
import type { ErpColumns, ErpList, Found } from '../../ports/erp.ts';
import { codeIn, isLost, isPiedCode } from './code-cell.ts';
import { type CodeTable, filled, type Row } from './code-table.ts';
import { codeTableIn, openList } from './list-file.ts';
import { FILE } from './messages.ts';
import { readMoney } from './money.ts';
import { isRounded, keyOf, unreadableFile } from './sheet.ts';

// An export of the ERP's sales, one to a row. A sale that is passed over would look missing, or would hide a copy, so a
// row that may be PIED's is read or refused. The ERP's other sales may hold anything.

// Most telling first: beside "Valor total", a plain "Valor" is something else's. Each may end in "(R$)".
const TOTAL_HEADINGS = [
  '((valor|vlr?)(total)?|total)(d[aeo])?(pedido|venda)|(valor)?totalgeral|(order|sale|grand)total',
  '(valor|vlr?)?total|total(amount|value)|amounttotal',
  'valor|vlr|amount|value',
].map((heading) => new RegExp(`^(${heading})((em)?(r|reais|brl))?$`));

// The sale's own status, and not that of its invoice or its payment.
const STATUS_HEADING = /^(order|sale)?(situac?a?o|status|estado|state)((d[aeo])?(pedido|venda))?$/;

const CANCELLED = /^\d*(pedido|venda)?(cancelad[ao]|anulad[ao]|cancell?ed|cancel$)/;

/** With fewer repeated codes than this, each is taken for a copy however short the list. */
const MANY_REPEATED = 3;

export async function readErpFile(path: string, columns: ErpColumns = {}): Promise<ErpList> {
  return readErpList(await openList(path), columns);
}

export function readErpList(file: Buffer, { codeColumn, totalColumn }: ErpColumns = {}): ErpList {
  const table = codeTableIn(file, codeColumn);
  const layout = layoutOf(table, totalColumn);
  const sales = new Map<string, Found[]>();
  for (const row of table.rows.filter(({ line }) => line > layout.header.line)) {
    for (const code of codesOf(row, layout)) {
      if (!sales.has(code)) sales.set(code, []);
      sales.get(code)?.push(saleOf(row, layout, code));
    }
  }
  const list = Object.fromEntries([...sales].map(([code, rows]) => [code, asOne(rows)]));

  const ours = Object.entries(list).filter(([code]) => isPiedCode(code));
  const repeated = ours.filter(([, { copies = 1 }]) => copies > 1).length;
  if (repeated >= MANY_REPEATED && 2 * repeated > ours.length) throw unreadableFile(FILE.rowPerItem());
  return list;
}

interface Layout {
  header: Row;
  code: number;
  total: number;
  statuses: number[];
}

function layoutOf({ rows, column: code, header: known }: CodeTable, named: string | undefined): Layout {
  const rankOf = (cell: string): number =>
    named
      ? Number(keyOf(cell) === keyOf(named)) - 1
      : TOTAL_HEADINGS.findIndex((heading) => heading.test(keyOf(cell)));
  const firstCode = rows.findIndex(({ cells }) => cells.some(isPiedCode));
  const header =
    known ??
    rows
      .slice(0, Math.max(firstCode, 0))
      .filter(({ cells }) => cells.some((cell) => rankOf(cell) >= 0))
      .sort((a, b) => filled(b).length - filled(a).length)[0];
  const [best, second] = (header?.cells ?? [])
    .map((name, column) => ({ name: excerpt(name, 40), column, rank: rankOf(name) }))
    .filter(({ rank, column }) => rank >= 0 && column !== code)
    .sort((a, b) => a.rank - b.rank);
  if (!header || !best || code === 'all')
    throw unreadableFile(named ? FILE.noSuchTotals({ column: named }) : FILE.noTotals());
  if (second?.rank === best.rank)
    throw unreadableFile(FILE.rivalTotals({ first: best.name, second: second.name }), header.line);
  const statuses = header.cells.flatMap((name, column) => (STATUS_HEADING.test(keyOf(name)) ? column : []));
  return { header, code, total: best.column, statuses };
}

/** A person who types a sale in, or copies one, may put words around the code, as in "PIED 260090001 (2)". */
function codesOf({ line, cells }: Row, { header, code: column }: Layout): string[] {
  const cell = cells[column] ?? '';
  const code = codeIn(cell);
  if (!code && isLost(cell))
    throw unreadableFile(isRounded(cell) ? FILE.roundedCode({ cell }) : FILE.notCode({ cell }), line);
  if (cells.slice(header.cells.length).some(Boolean) && cells.some(isPiedCode))
    throw unreadableFile(FILE.widerThanHeader(), line);
  return [...new Set([...(code ? [code] : []), ...(cell.match(/(?<!\d)\d{9}(?!\d)/g) ?? [])])];
}

function saleOf({ line, cells }: Row, { total, statuses }: Layout, code: string): Found {
  // With no status, the export does not say.
  const cancelled =
    statuses.length > 0 ? statuses.some((column) => CANCELLED.test(keyOf(cells[column] ?? ''))) : undefined;
  const cell = cells[total] ?? '';
  const read = readMoney(cell);
  if (read.ok) return { kind: 'found', totalCents: read.value, cancelled };
  if (cancelled || !isPiedCode(code)) return { kind: 'found', cancelled };
  throw unreadableFile(
    cell ? FILE.badTotal({ cell: excerpt(cell, 40), problem: read.problem }) : FILE.noTotal({ code }),
    line,
  );
}

/** A cancelled sale beside a live one is no copy. */
function asOne(sales: Found[]): Found {
  const live = sales.filter(({ cancelled }) => !cancelled);
  return { ...((live[0] ?? sales[0]) as Found), copies: Math.max(live.length, 1) };
}
