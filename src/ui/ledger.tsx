import type { VNode } from 'preact';
import type { Language } from '../platform/language.ts';
import { useVisit } from './page.ts';

export interface LedgerLine {
  name: string;
  /** A few words under the name. */
  note?: string | false;
  count?: number;
  /** What it adds, which is below zero for money that goes out. Words stand for an amount that is not known. */
  cents: number | string;
  /** The sum of the lines above it. A line below it adds to this sum. */
  isTotal?: boolean;
  /** Where its rows are. */
  href?: string | undefined;
}

/** With a long minus, which is hard to miss on paper, and never a minus before zero. */
export function signedMoney({ money }: Language, cents: number): string {
  return (cents < 0 ? '−' : '') + money(Math.abs(cents));
}

/** A column of amounts that a person can add up by hand. It stays a table on a phone. */
export function Ledger({ title, lines }: { title: string; lines: (LedgerLine | false)[] }): VNode {
  const visit = useVisit();
  const { say, number } = visit;
  return (
    <table class="ledger">
      <thead>
        <tr>
          <th scope="col">{title}</th>
          <th scope="col" class="number">
            {say('Count', 'Qtd.')}
          </th>
          <th scope="col" class="number">
            {say('Amount', 'Valor')}
          </th>
        </tr>
      </thead>
      <tbody>
        {lines
          .filter((line) => line !== false)
          .map(({ name, note, count, cents, isTotal, href }) => (
            <tr class={isTotal ? 'total' : undefined}>
              <th scope="row">
                {isTotal && '= '}
                {href ? <a href={href}>{name}</a> : name}
                {note && <small>{note}</small>}
              </th>
              <td class="number">{count !== undefined && number(count)}</td>
              <td class="number">{typeof cents === 'string' ? cents : signedMoney(visit, cents)}</td>
            </tr>
          ))}
      </tbody>
    </table>
  );
}
