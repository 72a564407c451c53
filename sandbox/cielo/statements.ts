import { DateTime } from 'luxon';
import type { CieloSale } from './ledger.ts';

export type ListedSale = Pick<
  CieloSale,
  'merchantOrderId' | 'tid' | 'amount' | 'installments' | 'status' | 'at'
> &
  Partial<Pick<CieloSale, 'chargedBack' | 'voids'>> & { chargebackUndone?: boolean };

const local = (at: number): DateTime => DateTime.fromMillis(at, { zone: 'America/Sao_Paulo' });
const padded = (value: number, width: number): string => String(Math.abs(value)).padStart(width, '0');
const signed = (value: number, width: number): string => (value < 0 ? '-' : '+') + padded(value, width);

/** The day in Brazil, some days on. */
export function dayOf(at: number, days = 0): string {
  return local(at).plus({ days }).toFormat('yyyy-MM-dd');
}

/** A record from its fields, each under its first position. */
function record(width: number, fields: Record<number, string>): string {
  return `${Object.entries(fields)
    .reduce((line, [position, value]) => line.padEnd(Number(position) - 1) + value, '')
    .padEnd(width)}\r\n`;
}

/** The lines of a CIELO03 file processed on one day: one for each instalment, and one for a reversal. */
export function* cielo03(sales: Iterable<ListedSale>, processedOn: string): Generator<string> {
  const day = processedOn.replaceAll('-', '');
  yield record(250, { 1: '01234567890', 12: day + day + day, 36: '0000001CIELO03I', 71: '015' });
  let [count, sum] = [0, 0];

  for (const sale of sales) {
    if (![2, 10, 11].includes(sale.status)) continue;
    const { amount, installments } = sale;
    const [time, date] = local(sale.at).toFormat('HHmmss ddMMyyyy').split(' ') as [string, string];
    const entry = (posting: string, number: number, cents: number): string => {
      count++;
      sum += cents;
      const parts = installments > 1 ? padded(number, 2) + padded(installments, 2) : '0000';
      return record(760, {
        1: 'E1234567890001002',
        18: parts,
        22: '123456',
        28: posting,
        176: '000001',
        192: sale.tid,
        212: sale.merchantOrderId,
        247: signed(amount, 13),
        261: signed(cents, 13),
        471: time,
        566: date + date,
      });
    };
    const share = Math.floor(amount / installments);
    for (let number = 1; number <= installments; number++) {
      yield entry(
        installments > 1 ? '03' : '02',
        number,
        number === 1 ? amount - share * (installments - 1) : share,
      );
    }
    if (sale.status === 2) for (const part of sale.voids ?? []) yield entry('06', 0, -part.amount);
    if (sale.chargebackUndone) yield entry('09', 0, amount);
    else if (sale.status !== 2 || sale.chargedBack) yield entry(sale.chargedBack ? '08' : '06', 0, -amount);
  }
  yield record(250, {
    1: '9',
    2: padded(count, 11),
    13: signed(sum, 17),
    31: padded(count, 11),
    42: signed(sum, 17),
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
  yield 'Data da venda;Hora da venda;Bandeira;Valor bruto;Status da venda;Número do pedido;TID;Canal da venda\r\n';
  for (const { at, amount, status, merchantOrderId, tid } of sales) {
    const cells = [
      local(at).toFormat('dd/MM/yyyy;HH:mm'),
      'Visa',
      `R$ ${reais.format(amount / 100)}`,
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
