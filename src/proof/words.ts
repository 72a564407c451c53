import type { Audience } from '../cases/kind.ts';
import type { Amount } from '../platform/amount.ts';
import type { DayRange } from '../platform/days.ts';
import type { DeedNames } from '../platform/history/audit.ts';
import type { Labels } from '../platform/history/labels.ts';
import type { Language } from '../platform/language.ts';
import { listSome } from '../platform/language.ts';
import type { Proof, ProofLack } from './proof.ts';

export const PROOF_LABELS: Labels = {
  entity: 'proof',
  name: ['Proof', 'Fechamento'],
  actions: { 'check-proof': ['Check now', 'Conferir agora'] } satisfies DeedNames<'proof'>,
};

export function periodInWords({ say, day }: Language, { from, to }: DayRange): string {
  return from === to ? day(from) : say(`${day(from)} to ${day(to)}`, `${day(from)} a ${day(to)}`);
}

/** Ends the sentence "Vigia cannot tell, because …". */
export function lackInWords(language: Language, lack: ProofLack, days: readonly string[]): string {
  const { say, day } = language;
  const which = listSome(language, days.map(day), 3);
  return {
    check: say(`no check has seen ${which} whole`, `falta conferir ${which} por inteiro`),
    pied: say('PIED gave no complete list of its orders', 'a PIED não entregou a lista completa dos pedidos'),
    delivery: say(
      'some orders were still on their way to the ERP',
      'alguns pedidos ainda estavam a caminho do ERP',
    ),
    'erp-lookup': say(
      'the ERP has no lookup, and no export was given',
      'o ERP não tem consulta, e nenhuma exportação foi enviada',
    ),
    'erp-totals': say(
      "the ERP's lookup gives no totals, and no export was given",
      'a consulta ao ERP não informa totais, e nenhuma exportação foi enviada',
    ),
    'erp-answer': say(
      "the ERP's lookup gave no usable answer",
      'a consulta ao ERP não deu resposta aproveitável',
    ),
    statement: say(
      `no daily file gives the amounts of ${which}`,
      `falta o arquivo diário com os valores de ${which}`,
    ),
    'before-vigia': say('Vigia had not begun', 'o Vigia ainda não havia começado'),
  }[lack];
}

/** The verdicts of the wings that are wanted, in one line. Nothing, if none of them is set up. */
export function proofInALine(
  language: Language,
  proof: Proof,
  wanted: readonly Audience[],
): string | undefined {
  const { say, money, number } = language;
  const { orders, payments } = proof;
  const sumOf = ({ count, cents }: Amount): string => `${number(count)}, ${money(cents)}`;
  const parts = [
    orders &&
      wanted.includes('orders') &&
      wingInWords(language, say('orders', 'pedidos'), orders, sumOf(orders.sums.paid)),
    payments &&
      wanted.includes('payments') &&
      wingInWords(language, say('payments', 'pagamentos'), payments, sumOf(payments.sums.charged)),
  ].filter(Boolean);
  return parts.length > 0
    ? `${say('Proof of', 'Fechamento de')} ${periodInWords(language, proof)}: ${parts.join('; ')}`
    : undefined;
}

function wingInWords(
  language: Language,
  name: string,
  wing: NonNullable<Proof['orders' | 'payments']>,
  sum: string,
): string {
  const { say, number } = language;
  const [first] = wing.lacks;
  const open = number(wing.unexplained.count);
  return {
    agrees: say(`${name} agree (${sum})`, `${name} conferem (${sum})`),
    explained: say(
      `${name} have every difference explained (${sum})`,
      `${name} com todas as diferenças explicadas (${sum})`,
    ),
    disagrees: say(
      `${name} DISAGREE (differences to explain: ${open})`,
      `${name} NÃO CONFEREM (diferenças a explicar: ${open})`,
    ),
    'cannot-tell': `${say(`cannot tell for ${name}`, `${name} sem conclusão`)} (${first && lackInWords(language, first.lack, first.days)})`,
  }[wing.verdict];
}
