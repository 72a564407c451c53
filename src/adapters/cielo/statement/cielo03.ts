import { DateTime, Interval } from 'luxon';
import type { Message } from '../../../platform/message.ts';
import { excerpt, storable } from '../../../platform/text.ts';
import { comparableTid, type Entries, type Entry } from '../../../ports/statements.ts';
import { unreadableFile } from '../../sheets/sheet.ts';
import type { MerchantCheck } from './merchant.ts';
import { RECORD, STATEMENT } from './messages.ts';

// Extrato Eletrônico v15, type CIELO03: fixed width. Positions count from 1 and are inclusive, as in its layout.

const SALES = ['01', '02', '03', '42'];
const REVERSALS: Record<string, 1 | -1> = { '06': 1, '07': -1, '08': 1, '09': -1 };

// Records are 760 characters at most.
const MAX_LINE = 4096;

interface Line {
  number: number;
  text: string;
}

/** Reads Latin-1 text as it comes, and refuses the file at its end unless the trailer agrees with it. */
export async function* readCielo03(chunks: AsyncIterable<string>, requireMerchant: MerchantCheck): Entries {
  let days: string[] | undefined;
  let trailer: Line | undefined;
  let last = 0;
  const counted = { records: 0, entries: 0, cents: 0 };

  for await (const lines of linesOf(chunks)) {
    for (const line of lines) {
      last = line.number;
      if (trailer) throw unreadableFile(STATEMENT.afterTrailer(), line.number);
      if (!days) days = readHeader(line, requireMerchant);
      else if (line.text[0] === '9') trailer = line;
      else counted.records++;
      if (line.text[0] !== 'E') continue;
      counted.entries++;
      counted.cents += signed(line, 261, 274, RECORD.entryAmount);
      const entry = readEntry(line);
      if (entry) yield entry;
    }
  }
  if (!days || !trailer) throw unreadableFile(STATEMENT.noTrailer(), last);
  checkTrailer(trailer, counted);
  return { format: 'cielo03', days };
}

async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<Line[]> {
  let [rest, count] = ['', 0];
  // Old programs end a file with Ctrl-Z.
  const numbered = (texts: string[]): Line[] =>
    texts.map((text) => ({ number: ++count, text })).filter(({ text }) => text.trim() && text !== '\x1a');
  for await (const chunk of chunks) {
    const texts = (rest + chunk).split(/\r?\n|\r(?=[^\n])/);
    rest = texts.pop() ?? '';
    yield numbered(texts);
    if (rest.length > MAX_LINE) throw unreadableFile(STATEMENT.longLine(), count + 1);
  }
  yield numbered([rest]);
}

/** The period is that of processing. The sales are from the day before. */
function readHeader(written: Line, requireMerchant: MerchantCheck): string[] {
  const line = { ...written, text: written.text.replace(/^\xef\xbb\xbf/, '') };
  const [type, layout] = [field(line, 43, 49), field(line, 71, 73)];
  if (line.text[0] !== '0') throw unreadableFile(STATEMENT.noHeader(), line.number);
  if (type !== 'CIELO03') throw unreadableFile(STATEMENT.anotherType({ type: excerpt(type) }), line.number);
  if (layout !== '015')
    throw unreadableFile(STATEMENT.anotherLayout({ layout: excerpt(layout) }), line.number);
  requireMerchant(field(line, 2, 11), line.number);

  const dayAt = (from: number): DateTime =>
    DateTime.fromFormat(field(line, from, from + 7), 'yyyyMMdd', { zone: 'utc' });
  const period = Interval.fromDateTimes(dayAt(20).minus({ days: 1 }), dayAt(28));
  if (!period.isValid || period.length('days') > 366)
    throw unreadableFile(STATEMENT.wrongPeriod(), line.number);
  return period.splitBy({ days: 1 }).map(({ start }) => start?.toISODate() ?? '');
}

function readEntry(line: Line): Entry | undefined {
  const posting = field(line, 28, 29);
  const [isSale, reversal = 0] = [SALES.includes(posting), REVERSALS[posting]];
  if (!isSale && !reversal) return undefined;

  const tid = comparableTid(field(line, 192, 211));
  const reference =
    field(line, 212, 231)
      .replace(/^0+(?=VG)/i, '')
      .toUpperCase() || null;
  const amountCents = Math.abs(signed(line, 247, 260, RECORD.saleAmount));
  const soldAt = isSale ? timeOf(line) : null;
  // A card machine's sale has no TID, and its NSU alone is not unique.
  const key = tid ?? [reference, field(line, 22, 27), field(line, 176, 181), soldAt, amountCents].join(' ');
  return {
    key,
    tid,
    reference,
    isSale,
    reversal,
    isChargeback: posting === '08' || posting === '09',
    reversedCents: isSale ? 0 : Math.abs(signed(line, 261, 274, RECORD.entryAmount)),
    amountCents,
    soldAt,
    feeCents: feeOf(line),
    postedOn: isSale ? null : DateTime.fromFormat(field(line, 582, 589), 'ddMMyyyy').toISODate(),
  };
}

/** The gross less the net. A net that is blank or zero is not stated, and no file is refused for it. */
function feeOf(line: Line): number | null {
  const net = field(line, 275, 288);
  if (!/^[+-]\d{13}$/.test(net) || Number(net) === 0) return null;
  return signed(line, 261, 274, RECORD.entryAmount) - Number(net);
}

/** A sale that was captured days after its authorization is in the file of its capture, and so is dated by that. */
function timeOf(line: Line): string {
  const authorizedAt = timeFrom(line, 566);
  if (!authorizedAt) throw unreadableFile(STATEMENT.noTime(), line.number);
  const isLater = field(line, 574, 581) !== field(line, 566, 573);
  const capturedAt = isLater && timeFrom(line, 574);
  return capturedAt && capturedAt > authorizedAt ? capturedAt : authorizedAt;
}

function timeFrom(line: Line, dateAt: number): string | undefined {
  const written = field(line, dateAt, dateAt + 7) + (field(line, 471, 476) || '000000');
  const time = written.replace(/^(\d\d)(\d\d)(\d{4})(\d\d)(\d\d)(\d\d)$/, '$3-$2-$1 $4:$5:$6');
  const parsed = new Date(`${time.replace(' ', 'T')}Z`);
  return parsed.getUTCDate() === Number(written.slice(0, 2)) && parsed.getUTCFullYear() >= 2000
    ? time
    : undefined;
}

function checkTrailer(trailer: Line, counted: { records: number; entries: number; cents: number }): void {
  const checks = [
    [RECORD.records(), digits(trailer, 2, 12, RECORD.trailerCount), counted.records],
    [RECORD.entries(), digits(trailer, 31, 41, RECORD.trailerCount), counted.entries],
    [RECORD.cents(), signed(trailer, 42, 59, RECORD.trailerSum), counted.cents],
  ] as const;
  for (const [unit, stated, found] of checks) {
    if (stated !== found)
      throw unreadableFile(STATEMENT.trailerDisagrees({ stated, unit, found }), trailer.number);
  }
}

function field({ text }: Line, from: number, to: number): string {
  return storable(text.slice(from - 1, to)).trim();
}

function digits(line: Line, from: number, to: number, what: () => Message): number {
  const value = field(line, from, to);
  if (value.length === to - from + 1 && /^\d+$/.test(value)) return Number(value);
  throw unreadableFile(
    line.text.length < to ? STATEMENT.shortRecord() : STATEMENT.notNumber({ field: what(), position: from }),
    line.number,
  );
}

function signed(line: Line, from: number, to: number, what: () => Message): number {
  return (line.text[from - 1] === '-' ? -1 : 1) * digits(line, from + 1, to, what);
}
