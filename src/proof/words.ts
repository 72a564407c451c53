import type { Audience } from '../cases/kind.ts';
import type { OrderDifferenceKind } from '../orders/checks/judge.ts';
import type { ProvenOrder } from '../orders/checks/queries.ts';
import type { Movement } from '../payments/movements/movements.ts';
import { divergenceWords } from '../payments/statements/divergence-case.ts';
import type { Amount } from '../platform/amount.ts';
import type { DayRange } from '../platform/days.ts';
import type { DeedNames } from '../platform/history/audit.ts';
import type { Labels, Name } from '../platform/history/labels.ts';
import type { Language } from '../platform/language.ts';
import { listSome } from '../platform/language.ts';
import type { Proof, ProofLack, ProofVerdict } from './proof.ts';
import type { ProofSum } from './rows.ts';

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

/** What a person can do to get the evidence that is lacking. */
export function remedyInWords({ say }: Language, lack: ProofLack): string {
  const giveExport = say(
    "Export these days' sales from the ERP, and check against that export.",
    'Exporte do ERP as vendas destes dias, e confira com essa exportação.',
  );
  return {
    check: say('Press Check now.', 'Clique em Conferir agora.'),
    pied: say(
      'Check again later. If this lasts, have the technical team look at PIED_API_TOKEN.',
      'Confira de novo mais tarde. Se continuar, peça à equipe técnica que verifique PIED_API_TOKEN.',
    ),
    delivery: say('Check again once they have arrived.', 'Confira de novo depois que eles chegarem.'),
    'erp-lookup': giveExport,
    'erp-totals': giveExport,
    'erp-answer': say(
      'Check again later, or check against an export from the ERP.',
      'Confira de novo mais tarde, ou confira com uma exportação do ERP.',
    ),
    statement: say(
      "A day's sales come in the next day's CIELO03 file. Upload that file under Statements. An export from the portal does not take its place.",
      'As vendas de um dia vêm no arquivo CIELO03 do dia seguinte. Envie esse arquivo em Extratos. Uma exportação do portal não o substitui.',
    ),
    'before-vigia': say('Choose a later period.', 'Escolha um período mais recente.'),
  }[lack];
}

export const VERDICT_NAMES: Record<ProofVerdict, Name> = {
  agrees: ['agrees', 'confere'],
  explained: ['explained', 'explicado'],
  disagrees: ['disagrees', 'não confere'],
  'cannot-tell': ['cannot tell', 'sem conclusão'],
};

export const WING_NAMES: Record<'orders' | 'payments', Name> = {
  orders: ['Orders', 'Pedidos'],
  payments: ['Payments', 'Pagamentos'],
};

/** Each heads the sum's rows, and its column of the spreadsheet. */
export const SUM_NAMES: Record<ProofSum, Name> = {
  paid: ['Paid in PIED', 'Pagos na PIED'],
  inErp: ['In the ERP', 'No ERP'],
  dismissed: ['Dismissed', 'Descartados'],
  waiting: ['Waiting', 'Aguardando'],
  differing: ['With a difference', 'Com diferença'],
  backlog: ['Old orders', 'Pedidos antigos'],
  charged: ['Charges by Vigia', 'Cobranças pelo Vigia'],
  refunded: ['Refunds by Vigia', 'Estornos pelo Vigia'],
  chargedBack: ['Chargebacks by Vigia', 'Chargebacks pelo Vigia'],
  awaited: ['Awaiting a later file', 'Aguardando extrato'],
  voidedAtOnce: ['Voided on the same day', 'Canceladas no mesmo dia'],
  refundedAtOnce: ['Refunds of those sales', 'Estornos dessas vendas'],
  differences: ['Differences', 'Diferenças'],
  listedCharged: ['Charges by the statement', 'Cobranças pelo extrato'],
  listedRefunded: ['Refunds by the statement', 'Estornos pelo extrato'],
  listedChargedBack: ['Chargebacks by the statement', 'Chargebacks pelo extrato'],
  withoutFees: ['With no stated fee', 'Sem taxa informada'],
  fees: ['Fees', 'Taxas'],
  net: ['Net', 'Líquido'],
};

export const MOVEMENT_NAMES: Record<Movement['type'], Name> = {
  charge: ['charge', 'cobrança'],
  refund: ['refund', 'estorno'],
  chargeback: ['chargeback', 'chargeback'],
};

const ORDER_DIFFERENCES: Record<OrderDifferenceKind, Name> = {
  missing: ['not in the ERP, though it was delivered', 'não está no ERP, embora tenha sido entregue'],
  duplicate: ['in the ERP more than once', 'duplicado no ERP'],
  total: ['another total in the ERP', 'outro total no ERP'],
  cancelled: ['cancelled in the ERP', 'cancelado no ERP'],
  'not-sent': ['paid, and has not reached the ERP', 'pago, e não chegou ao ERP'],
  'no-longer-paid': [
    'in the ERP, and no longer paid in PIED',
    'está no ERP, e não consta mais como pago na PIED',
  ],
};

export function orderInWords({ say }: Language, { kind, place, lacks }: ProvenOrder): string {
  if (kind) return say(...ORDER_DIFFERENCES[kind]);
  if (lacks === 'check') return say('not checked yet', 'ainda não conferido');
  if (lacks === 'delivery') return say('on its way to the ERP', 'a caminho do ERP');
  if (place === 'waiting') return say('the ERP could not be asked', 'não foi possível consultar o ERP');
  if (place === 'dismissed')
    return say('dismissed, or taken back in PIED', 'descartado, ou desfeito na PIED');
  if (place === 'backlog') return say('paid before Vigia began', 'pago antes de o Vigia começar');
  return lacks
    ? say('in the ERP, which gave no total', 'no ERP, que não informou o total')
    : say('agrees', 'confere');
}

export function movementInWords(language: Language, { standing, differences }: Movement): string {
  const { say } = language;
  const shows = differences.map(({ kind }) => divergenceWords(language, kind).shows).join('; ');
  if (shows) return say(`the statement shows ${shows}`, `o extrato mostra ${shows}`);
  if (standing === 'awaited') return say('awaiting a later file', 'aguardando extrato');
  return standing === 'listed'
    ? say('agrees', 'confere')
    : say('voided on the same day, and in no file', 'venda cancelada no mesmo dia, fora dos extratos');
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
