import { local } from './days.ts';
import { feeOf, feeRateOf, type ListedSale, type Posting, postingsFor, postingsOf } from './postings.ts';

const padded = (value: number, width: number): string => String(Math.abs(value)).padStart(width, '0');
const signed = (value: number, width: number): string => (value < 0 ? '-' : '+') + padded(value, width);

/** A record from its fields, each under its first position. */
function record(width: number, fields: Record<number, string>): string {
  return `${Object.entries(fields)
    .reduce((line, [position, value]) => line.padEnd(Number(position) - 1) + value, '')
    .padEnd(width)}\r\n`;
}

/** The file that Cielo processes on a day: the sales, refunds and chargebacks of the day before. */
export function dailyFile(sales: readonly ListedSale[], processedOn: string): Buffer {
  return asFile(cielo03Of(postingsFor(sales, processedOn), processedOn));
}

/** The lines of a file that has these sales with all their reversals, whatever their days. */
export function cielo03(sales: Iterable<ListedSale>, processedOn: string): Generator<string> {
  function* postings(): Generator<Posting> {
    for (const sale of sales) yield* postingsOf(sale);
  }
  return cielo03Of(postings(), processedOn);
}

/** The lines of a CIELO03 file. One for several days begins its period on `firstProcessedOn`. */
export function* cielo03Of(
  postings: Iterable<Posting>,
  processedOn: string,
  firstProcessedOn = processedOn,
): Generator<string> {
  const dates = [processedOn, firstProcessedOn, processedOn].join('').replaceAll('-', '');
  yield record(250, { 1: '01234567890', 12: dates, 36: '0000001CIELO03I', 71: '015' });
  let [count, gross, net] = [0, 0, 0];
  for (const posting of postings) {
    for (const [index, cents] of partsOf(posting).entries()) {
      count++;
      gross += cents;
      net += cents - feeOf(posting.sale, cents);
      yield entry(posting, cents, index + 1);
    }
  }
  yield record(250, {
    1: '9',
    2: padded(count, 11),
    13: signed(net, 17),
    31: padded(count, 11),
    42: signed(gross, 17),
  });
}

/** A sale has a line for each instalment, and the first takes the odd cents. A reversal has one line. */
function partsOf({ sale, type, cents }: Posting): number[] {
  const count = type === 'sale' ? sale.installments : 1;
  const share = Math.floor(cents / count);
  return Array.from({ length: count }, (_, index) => (index === 0 ? cents - share * (count - 1) : share));
}

const POSTING_TYPES = { sale: '02', refund: '06', chargeback: '08', 'chargeback-undone': '09' };

function entry({ sale, type, at }: Posting, cents: number, number: number): string {
  const isInstalment = type === 'sale' && sale.installments > 1;
  const [time, date] = local(sale.datedAt ?? sale.at)
    .toFormat('HHmmss ddMMyyyy')
    .split(' ') as [string, string];
  const capturedOn = sale.capturedAt ? local(sale.capturedAt).toFormat('ddMMyyyy') : date;
  const [rate, fee] = [padded(feeRateOf(sale), 5), feeOf(sale, cents)];
  return record(760, {
    1: 'E1234567890001002',
    18: isInstalment ? padded(number, 2) + padded(sale.installments, 2) : '0000',
    22: '123456',
    28: isInstalment ? '03' : POSTING_TYPES[type],
    176: '000001',
    192: sale.tid,
    212: sale.merchantOrderId,
    232: `${rate}00000${rate}`,
    247: signed(sale.amount, 13),
    261: signed(cents, 13),
    275: signed(cents - fee, 13),
    289: signed(-fee, 13),
    471: time,
    566: date + capturedOn,
    582: type === 'sale' ? capturedOn : local(at).toFormat('ddMMyyyy'),
  });
}

const STATUSES: Record<number, string> = { 2: 'Aprovada', 10: 'Cancelada', 11: 'Cancelada' };
const reais = new Intl.NumberFormat('pt-BR', { minimumFractionDigits: 2 });

/** The lines of the portal's "Detalhado de vendas". */
export function* portalCsv(sales: Iterable<ListedSale>): Generator<string> {
  const titles = [
    'Cielo',
    'Detalhado de vendas',
    'Estabelecimento: 1234567890',
    'Filtros: todas as bandeiras',
    '',
    'Totalizador',
  ];
  yield `${[...titles, 'Quantidade de vendas;Valor bruto;Valor líquido', '-;-;-', ''].join('\r\n')}\r\n`;
  yield 'Data da venda;Hora da venda;Bandeira;Valor bruto;Valor líquido;Status da venda;Número do pedido;TID;Canal da venda\r\n';
  for (const sale of sales) {
    const { at, amount, status, merchantOrderId, tid } = sale;
    const cells = [
      local(at).toFormat('dd/MM/yyyy;HH:mm'),
      'Visa',
      ...[amount, amount - feeOf(sale, amount)].map((cents) => `R$ ${reais.format(cents / 100)}`),
      STATUSES[status] ?? 'Não aprovada',
      merchantOrderId,
      tid,
      'E-commerce',
    ];
    yield `${cells.join(';')}\r\n`;
  }
}

export function asFile(lines: Iterable<string>): Buffer {
  return Buffer.from([...lines].join(''), 'latin1');
}
