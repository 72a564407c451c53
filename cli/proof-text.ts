import type { FileTotals } from '../src/payments/statements/lines.ts';
import type { Amount } from '../src/platform/amount.ts';
import type { Language } from '../src/platform/language.ts';
import { inEnglish } from '../src/platform/message.ts';
import type { Proof, ProofVerdict } from '../src/proof/proof.ts';
import type { ProofView } from '../src/proof/view.ts';
import { lackInWords, periodInWords } from '../src/proof/words.ts';

// The proof as the command prints it for a person.

type Orders = NonNullable<ProofView['orders']>;
type Payments = NonNullable<ProofView['payments']>;

/** A line that is false is left out. */
type Lines = (string | false)[];

const VERDICTS: Record<ProofVerdict, string> = {
  agrees: 'agree',
  explained: 'every difference is explained',
  disagrees: 'DISAGREE',
  'cannot-tell': 'cannot tell',
};

export function proofInText(language: Language, view: ProofView, proof: Proof): string {
  const lacksOf = (wing: Proof['orders' | 'payments']): string[] =>
    wing?.lacks.map(({ lack, days }) => `  Evidence is lacking: ${lackInWords(language, lack, days)}.`) ?? [];
  const { piedProblem, erpProblem } = proof.orders?.days.at(-1)?.check ?? {};
  const orders = view.orders && [
    ...ordersInText(language, view.orders),
    ...lacksOf(proof.orders),
    piedProblem && `  PIED: ${inEnglish(piedProblem)}`,
    erpProblem && `  The ERP: ${inEnglish(erpProblem)}`,
    view.orders.lacks.some((lack) => lack.startsWith('erp-')) &&
      "  To check against an export of the ERP's sales, give it with --erp-list.",
  ];
  const payments = view.payments && [...paymentsInText(language, view.payments), ...lacksOf(proof.payments)];
  return [
    [`Proof of ${periodInWords(language, view)}`],
    orders ?? ['Orders are not set up.'],
    payments ?? ['Payments are not set up.'],
  ]
    .map((lines) => lines.filter(Boolean).join('\n'))
    .join('\n\n');
}

function sumLine({ money, number }: Language, name: string, { count, cents }: Partial<Amount>): string {
  return `  ${name.padEnd(32)}${(count === undefined ? '' : number(count)).padStart(10)}${money(cents ?? 0).padStart(22)}`;
}

function differenceLines<Difference extends { day: string; explained: boolean; caseId: number | null }>(
  { number }: Language,
  { differences, differenceCount }: { differences: Difference[]; differenceCount: number },
  inWords: (difference: Difference) => string,
): Lines {
  const more = differenceCount - differences.length;
  return [
    differenceCount > 0 && `  Differences: ${number(differenceCount)}`,
    ...differences.map((difference) => {
      const { day, explained, caseId } = difference;
      return `    ${day} ${inWords(difference)}${caseId ? ` (case ${caseId}${explained ? ', explained' : ''})` : ''}`;
    }),
    more > 0 && `    and ${number(more)} more, which the proof's CSV lists`,
  ];
}

const ORDER_DIFFERENCES: Record<Orders['differences'][number]['kind'], string> = {
  missing: 'is missing from the ERP',
  duplicate: 'is a duplicate in the ERP',
  total: 'has another total in the ERP',
  cancelled: 'is cancelled in the ERP',
  'not-sent': 'was not sent',
  'no-longer-paid': 'is in the ERP, and no longer paid in PIED',
};

function ordersInText(language: Language, orders: Orders): Lines {
  const reais = (cents: number | null): string => (cents === null ? 'not known' : language.money(cents));
  return [
    `Orders: ${VERDICTS[orders.verdict]}`,
    sumLine(language, 'Paid in PIED', orders.paid),
    sumLine(language, '  in the ERP', orders.inErp),
    sumLine(language, '  dismissed', orders.dismissed),
    sumLine(language, '  waiting', orders.waiting),
    sumLine(language, '  differing', orders.differing),
    orders.backlog.count > 0 && sumLine(language, 'Paid before Vigia, and left out', orders.backlog),
    ...differenceLines(language, orders, ({ code, kind, piedCents, erpCents, copies }) => {
      const times = copies && copies > 1 ? `${copies} × ` : '';
      return `${code} ${ORDER_DIFFERENCES[kind]}: PIED ${reais(piedCents)}, ERP ${times}${reais(erpCents)}`;
    }),
  ];
}

function paymentsInText(language: Language, payments: Payments): Lines {
  const { money } = language;
  return [
    `Payments: ${VERDICTS[payments.verdict]}`,
    "  By Vigia's record",
    sumLine(language, '  charged', payments.charged),
    sumLine(language, '  refunded', payments.refunded),
    sumLine(language, '  charged back', payments.chargedBack),
    '  By the statements',
    ...totalsInText(language, payments.statement),
    sumLine(language, 'Awaiting a statement', payments.awaitingStatement),
    payments.voidedAtOnce.count > 0 && sumLine(language, 'Voided on their own day', payments.voidedAtOnce),
    sumLine(language, 'Unexplained', { cents: payments.unexplainedCents }),
    ...differenceLines(
      language,
      payments,
      ({ kind, purchaseId, requestId, recordedCents, listedCents }) =>
        `${purchaseId ?? requestId} ${kind}: Vigia ${money(recordedCents)}, statement ${money(listedCents)}`,
    ),
  ];
}

/** The money in one statement, or in those of a period. */
export function totalsInText(language: Language, totals: Omit<FileTotals, 'foreign'>): Lines {
  return [
    sumLine(language, '  charged', totals.charged),
    sumLine(language, '  refunded', totals.refunded),
    sumLine(language, '  charged back', totals.chargedBack),
    sumLine(language, '  fees', { cents: totals.feesCents }),
    sumLine(language, '  net', { cents: totals.netCents }),
    totals.withoutFees.count > 0 && sumLine(language, '  not in net, for lack of a fee', totals.withoutFees),
  ];
}
