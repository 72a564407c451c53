import type { z } from 'zod';
import type { Language } from '../../platform/language.ts';
import type { LedgerLine } from '../../ui/ledger.tsx';
import type { statementTotals } from '../statements/lines.ts';

// The money of one file, and of a period of the proof, is laid out in the same lines.

type Totals = z.infer<typeof statementTotals>;

type Gross = Pick<Totals, 'charged' | 'refunded' | 'chargedBack'>;

/** Where the rows behind each line are, for a page that has them. */
type Links = Partial<Record<keyof Gross | 'withoutFees' | 'fees' | 'net', string | undefined>>;

export function balanceOf({ charged, refunded, chargedBack }: Gross): number {
  return charged.cents - refunded.cents - chargedBack.cents;
}

export function grossLines({ say }: Language, gross: Gross, links: Links): LedgerLine[] {
  const line = (sum: keyof Gross, name: string, sign: number): LedgerLine => ({
    name,
    count: gross[sum].count,
    cents: sign * gross[sum].cents,
    href: links[sum],
  });
  return [
    line('charged', say('Charges', 'Cobranças'), 1),
    line('refunded', say('Refunds', 'Estornos'), -1),
    line('chargedBack', 'Chargebacks', -1),
  ];
}

export function statedBalanceLine({ say }: Language, gross: Gross): LedgerLine {
  return {
    name: say('Gross by the statement', 'Bruto pelo extrato'),
    cents: balanceOf(gross),
    isTotal: true,
  };
}

/** From the charges down to the net. A fee that the file does not state is never shown as zero. */
export function statementLines(
  language: Language,
  totals: Totals,
  links: Links = {},
): (LedgerLine | false)[] {
  const { say } = language;
  const { charged, refunded, chargedBack, feesCents, netCents, withoutFees } = totals;
  const lacksSome = withoutFees.count > 0;
  const lacksAll = withoutFees.count === charged.count + refunded.count + chargedBack.count && lacksSome;
  const stated = (cents: number): number | string =>
    lacksAll ? say('not in the file', 'não consta do arquivo') : cents;
  const isPartial = lacksSome && !lacksAll;
  return [
    ...grossLines(language, totals, links),
    statedBalanceLine(language, totals),
    isPartial && {
      name: say('With no stated fee', 'Sem taxa informada'),
      note: say(
        'Their fee is not in the file, so the net leaves them out.',
        'A taxa deles não consta do arquivo, então ficam fora do líquido.',
      ),
      count: withoutFees.count,
      cents: netCents + feesCents - balanceOf(totals),
      href: links.withoutFees,
    },
    { name: say('Fees', 'Taxas'), cents: stated(-feesCents), href: links.fees },
    {
      name: isPartial ? say('Net of the rest', 'Líquido do restante') : say('Net', 'Líquido'),
      cents: stated(netCents),
      isTotal: true,
      href: links.net,
    },
  ];
}
