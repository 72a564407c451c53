import type { Read } from '../../ports/call.ts';
import { AMOUNT } from './messages.ts';

// Whole reais, grouped or not, and then decimals after the other mark.
const SPELLINGS = [/^(\d{1,3}(?:\.\d{3})+|\d+)(?:,(\d+))?$/, /^(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d+))?$/];

/** Reais as any spreadsheet writes them, in cents: `R$ 1.000,00`, `1,000.00`, `1000`, `(12,50)`. */
export function readMoney(cell: string): Read<number> {
  const bare = cell.normalize('NFKC').replace(/R\$|BRL|[\s\ufffd'’]/gi, '');
  const [, written = '', exponent = 0] = /^[(+−-]*(.*?)(?:e([+-]?\d\d?))?[)-]?$/i.exec(bare) ?? [];
  const readings = new Set(
    SPELLINGS.flatMap((spelling) => {
      const [, whole, decimals = ''] = spelling.exec(written) ?? [];
      return whole ? Number(`${whole.replace(/\D/g, '')}.${decimals}e${Number(exponent) + 2}`) : [];
    }),
  );
  const [cents] = readings;
  if (readings.size > 1)
    return {
      ok: false,
      problem: AMOUNT.ambiguous(),
    };
  if (cents === undefined || cents >= 1e13 || Math.abs(cents - Math.round(cents)) > 0.01)
    return { ok: false, problem: AMOUNT.notReais() };
  return { ok: true, value: (/^[(−-]|-$/.test(bare) ? -1 : 1) * Math.round(cents) };
}
