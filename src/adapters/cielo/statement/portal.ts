import { pipeline, type Readable } from 'node:stream';
import { CsvError, parse as parser } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { excerpt, storable } from '../../../platform/text.ts';
import { comparableTid, type Entries, type Entry } from '../../../ports/statements.ts';
import { FILE } from '../../sheets/messages.ts';
import { readMoney } from '../../sheets/money.ts';
import {
  type CsvRow,
  csvOptions,
  isRounded,
  keyOf,
  SEPARATORS,
  unreadableFile,
  unwrap,
} from '../../sheets/sheet.ts';
import type { MerchantCheck } from './merchant.ts';
import { STATEMENT } from './messages.ts';

// The portal's "Detalhado de vendas". An export may be partial, so it covers no day and its dates are not read.

const COLUMNS = {
  amount: { name: 'Valor bruto', key: /^valorbruto(r|emreais)?$/ },
  status: { name: 'Status da venda', key: /^status(davenda)?$/ },
  reference: { name: 'Número do pedido', key: /^n(u?mero|[ou]?)dopedido$/ },
  tid: { name: 'TID', key: /^tid$/ },
  net: { name: 'Valor líquido', key: /^valorli?quido(r|emreais)?$/ },
  merchant: { name: 'Estabelecimento', key: /^(n(u?mero|[ou]?)d[oe])?estabelecimento$/ },
};

type Column = keyof typeof COLUMNS;
type Columns = Record<Column, number>;

interface Header {
  separator: string;
  line: number;
  width: number;
  columns: Columns;
}

/** `head` is the file's first part, in which the header must be. */
export async function* readPortalCsv(head: Buffer, file: Readable, requireMerchant: MerchantCheck): Entries {
  const header = findHeader(head);
  // Asking the parser for each row's line would double the time and the memory that a large file takes.
  const options = { ...csvOptions(header.separator), info: false, skip_empty_lines: false };
  const records = pipeline(file, parser(options), () => {
    // Reading the records fails with the same error.
  }) as AsyncIterable<string[]>;
  // A spreadsheet may leave off empty cells at the end of any row. A last row that alone is short was cut.
  let [line, lastRow, firstShortRow, count] = [0, 0, 0, 0];

  try {
    for await (const record of records) {
      line += record.join('').split('\n').length;
      if (line < header.line && keyOf(record.join()).startsWith('estabelecimento'))
        requireMerchant(record.join(' '), line);
      const entry = line > header.line ? readRow(record, line, header) : undefined;
      if (entry === undefined) continue;
      if (count === 0) requireMerchant(record[header.columns.merchant] ?? '', line);
      [lastRow, count] = [line, count + 1];
      if (record.length < header.width) firstShortRow ||= line;
      if (entry) yield entry;
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw unreadableFile(STATEMENT.openQuote(), Number(error.lines));
  }
  if (count > 1 && firstShortRow === lastRow) throw unreadableFile(STATEMENT.shortLastRow(), lastRow);
  return { format: 'portal', days: [] };
}

function findHeader(head: Buffer): Header {
  const options = { skip_records_with_error: true, to: 100 };
  const readings = SEPARATORS.map((separator) => ({
    separator,
    rows: parse(head, { ...csvOptions(separator), ...options }) as unknown as CsvRow[],
  }));
  const candidates = readings.flatMap(({ separator, rows }) =>
    rows.map(({ record, info }) => ({
      separator,
      line: info.lines,
      width: record.length,
      record,
      columns: columnsOf(record),
    })),
  );
  const lacking = ({ columns }: Header): Column[] =>
    (['amount', 'status', 'reference'] as const).filter((column) => columns[column] < 0);
  const [best] = candidates.sort((a, b) => lacking(a).length - lacking(b).length);
  if (!best) throw unreadableFile(FILE.empty());

  const [missing, ...more] = lacking(best);
  if (!missing) {
    const twice = Object.values(COLUMNS).find(
      ({ key }) =>
        ![COLUMNS.merchant.key, COLUMNS.net.key].includes(key) &&
        best.record.filter((cell) => key.test(keyOf(cell))).length > 1,
    );
    if (twice) throw unreadableFile(STATEMENT.columnTwice({ column: twice.name }), best.line);
    return best;
  }
  if (candidates.some(({ record }) => keyOf(record.join()).includes('consolidado'))) {
    throw unreadableFile(STATEMENT.summaryReport());
  }
  if (
    candidates.some(({ record }) =>
      /recebi?veis|(data|status)d[eo]pagamento|dataprevista/.test(keyOf(record.join())),
    )
  ) {
    throw unreadableFile(STATEMENT.payoutReport());
  }
  if (more.length === 0)
    throw unreadableFile(STATEMENT.noColumn({ column: COLUMNS[missing].name }), best.line);
  throw unreadableFile(STATEMENT.unknownFormat());
}

function columnsOf(record: string[]): Columns {
  const keys = record.map(keyOf);
  return Object.fromEntries(
    Object.entries(COLUMNS).map(([column, { key }]) => [column, keys.findIndex((cell) => key.test(cell))]),
  ) as Columns;
}

/** Gives nothing for a row that is no sale at all, and null for a sale that was not approved. */
function readRow(record: string[], line: number, { columns, width }: Header): Entry | null | undefined {
  const cell = (column: Column): string => storable(unwrap(record[columns[column]]));
  const [status, reference, tid] = [keyOf(cell('status')), cell('reference'), tidIn(cell('tid'))];
  const isCancelled = /cancelad|estornad|desfeit/.test(status);
  if (COLUMNS.status.key.test(status)) return undefined;
  if (record.slice(width).some((extra) => extra.trim())) throw unreadableFile(STATEMENT.wideRow(), line);
  if (/^(na?oaprovad|negad|recusad)[ao]$/.test(status)) return null;
  const named = {
    tid,
    reference: reference.slice(0, 100).toUpperCase() || null,
    isChargeback: false,
    soldAt: null,
    feeCents: null,
    postedOn: null,
  };
  if (!isCancelled && !/^aprovad[ao]$/.test(status)) {
    const unknown = { line, status: excerpt(cell('status'), 40) };
    if (status)
      return {
        ...named,
        key: `line ${line}`,
        isSale: false,
        reversal: 0,
        reversedCents: 0,
        amountCents: 0,
        unknown,
      };
    const isNote =
      /^(sub)?tota/.test(keyOf(record.join())) ||
      (!reference && !tid && !/^\d+[/.-]\d+[/.-]\d/.test(record[0] ?? ''));
    if (isNote) return undefined;
    throw unreadableFile(STATEMENT.shortRow(), line);
  }

  const amount = readMoney(cell('amount'));
  if (!amount.ok)
    throw unreadableFile(
      STATEMENT.wrongAmount({ cell: excerpt(cell('amount'), 40), problem: amount.problem }),
      line,
    );
  if (amount.value < 0 && !isCancelled) throw unreadableFile(STATEMENT.negativeSale(), line);
  const net = readMoney(cell('net'));
  return {
    ...named,
    feeCents: net.ok && net.value > 0 && !isCancelled ? amount.value - net.value : null,
    key: tid ?? `line ${line}`,
    isSale: true,
    reversal: isCancelled ? 1 : 0,
    reversedCents: isCancelled && !status.includes('parcial') ? Math.abs(amount.value) : 0,
    amountCents: Math.abs(amount.value),
  };
}

// A spreadsheet keeps 15 digits of a number. What is left of a longer TID would make different sales one.
function tidIn(cell: string): string | null {
  return isRounded(cell) || /^\d{15}0{4,}$/.test(cell) || !/^(?=.*\d)\w{1,64}$/.test(cell)
    ? null
    : comparableTid(cell);
}
