import { causeName, type Name, stateName, type Tone } from '../platform/history/labels.ts';
import type { Language } from '../platform/language.ts';
import type { Standing } from '../platform/rows/standing.ts';
import { isIn } from '../platform/rows/states.ts';
import type { PaymentActionName } from './actions.ts';
import { chargesInDoubt, fileChargesToDecide, hasChargeInDoubt } from './doubt.ts';
import { fileChargesOwed, isMarked } from './file-charges.ts';
import { PAYMENT_LABELS } from './labels.ts';
import { offersOf } from './offers.ts';
import { isInDoubt, type Refund, type StoredPayment } from './payment.ts';
import { endsByMark, givenBack, isRelease, refundsOwed, sumOfCents } from './refunds/refund.ts';
import { keptSale, refundableCents } from './refunds/request.ts';
import { OPEN, PAYMENT_STATES, type PaymentState, UNCAPTURED } from './states.ts';

/** The standings that say more than a state does. Any other payment's standing is named after its state. */
const FINER_STANDINGS = {
  'in-doubt': { label: ['in doubt', 'em dúvida'], tone: 'warn' },
  'charge-in-doubt': { label: ['charged, in doubt', 'cobrado, em dúvida'], tone: 'bad' },
  'charged-back': { label: ['charged back', 'contestado'], tone: 'bad' },
  'refund-by-hand': { label: ['to be refunded by hand', 'a estornar à mão'], tone: 'bad' },
  'refund-held-up': { label: ['stuck on a refund', 'com estorno travado'], tone: 'bad' },
  uncharged: { label: ['confirmed with no charge', 'confirmado sem cobrança'], tone: 'bad' },
  unverified: { label: ['confirmed by hand', 'confirmado à mão'], tone: 'warn' },
  'refund-waiting': { label: ['waiting for a refund', 'com estorno pendente'], tone: 'warn' },
  'partly-refunded': { label: ['partly refunded', 'estornado em parte'], tone: 'plain' },
  'marked-refunded': { label: ['marked as refunded', 'marcado como estornado'], tone: 'plain' },
  'charge-returned': { label: ['charged and given back', 'cobrado e devolvido'], tone: 'plain' },
} satisfies Record<string, { label: Name; tone: Tone }>;

type FinerName = keyof typeof FINER_STANDINGS;

export const PAYMENT_STANDINGS = [...PAYMENT_STATES, ...(Object.keys(FINER_STANDINGS) as FinerName[])];

export type PaymentStanding = Standing<PaymentState | FinerName, PaymentActionName>;

/** The name is that of the gravest fact. The truth tells all of them. */
export function standingOf(language: Language, payment: StoredPayment): PaymentStanding {
  const { state } = payment;
  const finer = finerNameOf(payment);
  return {
    name: finer ?? state,
    label: finer ? finerLabel(language, finer) : stateName(language, PAYMENT_LABELS, state),
    tone: (finer ? FINER_STANDINGS[finer] : PAYMENT_LABELS.states[state]).tone,
    truth: [outcomeOf(language, payment), ...refundsOf(language, payment), ...otherMoneyOf(language, payment)]
      .filter(Boolean)
      .join(' '),
    doubt: doubtOf(language, payment),
    offers: offersOf(language, payment),
  };
}

export function finerLabel({ say }: Language, name: FinerName): string {
  const [en, ptBR] = FINER_STANDINGS[name].label;
  return say(en, ptBR);
}

function finerNameOf(payment: StoredPayment): FinerName | undefined {
  const { state, openCase, fileCharges } = payment;
  const kept = keptSale(payment);
  if (hasChargeInDoubt(payment)) return 'charge-in-doubt';
  if (isInDoubt(payment) && isIn(payment, 'ambiguous', 'escalated')) return 'in-doubt';
  if (isIn(payment, ...OPEN)) return undefined;
  if (chargedBackCents(payment) > 0) return 'charged-back';
  if (fileChargesOwed(payment).length > 0) return 'refund-by-hand';
  if (isHeldUp(payment)) return 'refund-held-up';
  if (state === 'confirmed' && !kept) return openCase === 'payment-uncharged' ? 'uncharged' : 'unverified';
  if (isIn(payment, 'escalated', 'refunding', ...UNCAPTURED)) return undefined;
  if (refundsOwed(payment).some((refund) => !isRelease(payment, refund))) return 'refund-waiting';
  if (kept) return givenBack(payment, kept.id) > 0 ? 'partly-refunded' : undefined;
  if (state === 'refunded') return endsByMark(payment) ? 'marked-refunded' : undefined;
  if (!fileCharges?.length) return undefined;
  return fileCharges.some(isMarked) ? 'marked-refunded' : 'charge-returned';
}

function chargedBackCents({ sales, fileCharges }: StoredPayment): number {
  return [...sales, ...(fileCharges ?? [])].reduce((sum, charge) => sum + (charge.chargedBackCents ?? 0), 0);
}

function isHeldUp({ openCase }: StoredPayment): boolean {
  return openCase === 'refund-refused' || openCase === 'refund-overdue';
}

export function rivalWords({ say }: Language, { purchaseId }: StoredPayment): string {
  return say(
    `Purchase ${purchaseId} has another payment, so this charge can only be refunded.`,
    `A compra ${purchaseId} tem outro pagamento, então esta cobrança só pode ser estornada.`,
  );
}

/** What became of the purchase. */
function outcomeOf(language: Language, payment: StoredPayment): string {
  const { say, money, time } = language;
  const { state, reason, resolveBy } = payment;
  if (hasChargeInDoubt(payment)) {
    const amount = money(sumOfCents([...chargesInDoubt(payment), ...fileChargesToDecide(payment)]));
    if (payment.hasRival)
      return `${say(`The card was charged ${amount}.`, `O cartão teve uma cobrança de ${amount}.`)} ${rivalWords(language, payment)}`;
    return say(
      `The card was charged ${amount}, which waits for a person to keep or refund it.`,
      `O cartão teve uma cobrança de ${amount}, que aguarda uma pessoa para mantê-la ou estorná-la.`,
    );
  }
  if (isInDoubt(payment) && isIn(payment, 'ambiguous', 'escalated'))
    return say(
      'The database went back, and may have forgotten its outcome. Vigia is asking the acquirer.',
      'O banco de dados voltou no tempo, e pode ter esquecido o resultado. O Vigia está consultando o adquirente.',
    );
  switch (state) {
    case 'pending':
      return say('Its sale is waiting to be sent.', 'A venda aguarda o envio.');
    case 'authorizing':
      return say(
        "Its sale has been sent, and Vigia is waiting for the acquirer's answer.",
        'A venda foi enviada, e o Vigia aguarda a resposta do adquirente.',
      );
    case 'ambiguous':
      return say(
        `Its sale has no clear outcome, so Vigia is asking the acquirer. With none by ${time(resolveBy)}, the purchase is off.`,
        `A venda está sem resultado claro, então o Vigia está consultando o adquirente. Sem resultado até ${time(resolveBy)}, a compra é cancelada.`,
      );
    case 'escalated':
      return say(
        'Its deadline passed with no outcome, so the purchase is off. Vigia keeps asking, and refunds a charge that a query shows.',
        'O prazo acabou sem resultado, então a compra foi cancelada. O Vigia continua consultando, e estorna uma cobrança que a consulta mostrar.',
      );
    case 'authorized':
    case 'capturing':
      return authorizationOf(language, payment);
    case 'confirmed':
      return confirmationOf(language, payment);
    case 'declined':
    case 'cancelled': {
      const [name, why] = [
        stateName(language, PAYMENT_LABELS, state),
        causeName(language, PAYMENT_LABELS, reason ?? ''),
      ];
      const ending = why && ` (${why.charAt(0).toLowerCase()}${why.slice(1)})`;
      return say(`It was ${name}${ending}.`, `Ele foi ${name}${ending}.`);
    }
    case 'refunding':
      return refundsOwed(payment).length > 0
        ? say('It is being refunded.', 'Ele está sendo estornado.')
        : say(
            'It is to be refunded, and Vigia knows of no charge to void. Vigia keeps asking.',
            'Ele deve ser estornado, e o Vigia não conhece cobrança para estornar. O Vigia continua consultando.',
          );
    case 'refunded':
      return endsByMark(payment)
        ? say('An operator marked it as refunded.', 'Um operador o marcou como estornado.')
        : say('It was refunded.', 'Ele foi estornado.');
  }
}

function authorizationOf(
  { say, money, time }: Language,
  { amountCents, captureCents, captureBy }: StoredPayment,
): string {
  const [held, until] = [money(amountCents), time(captureBy as Date)];
  if (captureCents === null)
    return say(
      `The card holds ${held}, and has not been charged. With no capture by ${until}, Vigia cancels it.`,
      `O cartão tem ${held} reservados, e não foi cobrado. Sem captura até ${until}, o Vigia o cancela.`,
    );
  return say(
    `A capture of ${money(captureCents)} was asked for, of the ${held} that was authorized. Vigia keeps at it until the acquirer shows the outcome.`,
    `Foi solicitada uma captura de ${money(captureCents)}, dos ${held} autorizados. O Vigia insiste até o adquirente mostrar o resultado.`,
  );
}

function confirmationOf({ say, money }: Language, payment: StoredPayment): string {
  const kept = keptSale(payment);
  if (kept)
    return say(
      `It is confirmed, with a charge of ${money(kept.amountCents)}.`,
      `Ele está confirmado, com uma cobrança de ${money(kept.amountCents)}.`,
    );
  return payment.openCase === 'payment-uncharged'
    ? say(
        'It is confirmed, and the acquirer shows no charge that stands.',
        'Ele está confirmado, e o adquirente não mostra cobrança ativa.',
      )
    : say(
        "It is confirmed on an operator's word. Vigia is asking the acquirer for its charge.",
        'Ele está confirmado pela palavra de um operador. O Vigia está consultando a cobrança no adquirente.',
      );
}

/** An authorization that is released was never money, so it is left out once that is done. */
function refundsOf({ say, money }: Language, payment: StoredPayment): (string | false)[] {
  const kept = keptSale(payment);
  const isExtra = ({ saleId }: Refund): boolean => kept !== undefined && saleId !== kept.id;
  const isMoney = (refund: Refund): boolean => !isRelease(payment, refund);
  const made = payment.refunds.filter((refund) => refund.refundedAt && isMoney(refund));
  const owed = refundsOwed(payment);
  const tell = (refunds: Refund[], words: (amount: string) => Name): string | false =>
    refunds.length > 0 && say(...words(money(sumOfCents(refunds))));
  const left = money(refundableCents(payment));
  return [
    tell(
      made.filter((refund) => !isExtra(refund)),
      (amount) => [`In all, ${amount} has gone back.`, `Já foram devolvidos ${amount}.`],
    ),
    tell(
      owed.filter((refund) => isMoney(refund) && !isExtra(refund)),
      (amount) => [`${amount} is still to go back.`, `Falta devolver ${amount}.`],
    ),
    tell(made.filter(isExtra), (amount) => [
      `An extra charge of ${amount} was given back.`,
      `Uma cobrança extra de ${amount} foi devolvida.`,
    ]),
    tell(owed.filter(isMoney).filter(isExtra), (amount) => [
      `An extra sale of ${amount} is still to be given back.`,
      `Uma venda extra de ${amount} ainda deve ser devolvida.`,
    ]),
    tell(
      owed.filter((refund) => !isMoney(refund)),
      (amount) => [
        `An authorization of ${amount} is still to be released.`,
        `Falta liberar uma autorização de ${amount}.`,
      ],
    ),
    owed.some(({ help }) => help)
      ? say('A refund waits for a person.', 'Um estorno aguarda uma pessoa.')
      : owed.length > 0 &&
        isHeldUp(payment) &&
        say(
          'That is taking too long, and Vigia keeps trying.',
          'Isso está demorando demais, e o Vigia continua tentando.',
        ),
    refundableCents(payment) > 0 &&
      payment.refunds.length > 0 &&
      say(`Up to ${left} more can be refunded.`, `Ainda é possível estornar ${left}.`),
  ];
}

/** Chargebacks, and the charges that only a statement shows. */
function otherMoneyOf({ say, money }: Language, payment: StoredPayment): (string | false)[] {
  const disputed = money(chargedBackCents(payment));
  const owed = fileChargesOwed(payment);
  const inFiles = (payment.fileCharges ?? []).map((charge) => {
    const amount = money(charge.amountCents);
    const shown = say(
      `Only a statement shows a charge of ${amount}`,
      `Só um extrato mostra uma cobrança de ${amount}`,
    );
    if (owed.includes(charge))
      return (
        shown +
        say(
          ". Vigia can void it only once a query shows it. Otherwise refund it in the acquirer's portal, and mark it as refunded.",
          '. O Vigia só consegue estorná-la quando uma consulta a mostrar. Se não, estorne-a no portal do adquirente, e marque como estornada.',
        )
      );
    if (isMarked(charge))
      return (
        shown + say(', which an operator marked as refunded.', ', que um operador marcou como estornada.')
      );
    return shown + (charge.refundedAt ? say(', which has gone back.', ', que já foi devolvida.') : '.');
  });
  return [
    ...inFiles,
    chargedBackCents(payment) > 0 &&
      say(`It has a chargeback of ${disputed}.`, `Ele tem uma contestação (chargeback) de ${disputed}.`),
  ];
}

function doubtOf({ say }: Language, payment: StoredPayment): string | null {
  if (isInDoubt(payment))
    return say(
      'It may have been confirmed, and its goods shipped, in a time of which Vigia has no record.',
      'Ele pode ter sido confirmado, e a mercadoria enviada, em um intervalo de que o Vigia não tem registro.',
    );
  const { isUnrecorded, state, outcome } = payment.captureCall;
  if (isUnrecorded)
    return say(
      'It may have been captured or cancelled in a time of which Vigia has no record. Vigia is asking the acquirer.',
      'Ele pode ter sido capturado ou cancelado em um intervalo de que o Vigia não tem registro. O Vigia está consultando o adquirente.',
    );
  if (state === 'asking' && outcome === 'unknown')
    return say(
      'Vigia does not know whether the capture was made.',
      'O Vigia não sabe se a captura foi feita.',
    );
  if (refundsOwed(payment).some(({ help }) => help === 'unproven' || help === 'may-repeat'))
    return say(
      'The refund that waits may have been made already.',
      'O estorno que aguarda pode já ter sido feito.',
    );
  const isUnknown = isIn(payment, 'ambiguous', 'escalated') || finerNameOf(payment) === 'unverified';
  if (isUnknown && !payment.fileCharges)
    return say(
      'Vigia does not know whether the card was charged.',
      'O Vigia não sabe se o cartão foi cobrado.',
    );
  if (payment.refunds.some(({ proof }) => proof === 'operator') || payment.fileCharges?.some(isMarked))
    return say(
      "For what was marked as refunded, Vigia has only an operator's word.",
      'Do que foi marcado como estornado, o Vigia só tem a palavra de um operador.',
    );
  return null;
}
