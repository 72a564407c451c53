import type { Context } from '../platform/context.ts';
import { actionName } from '../platform/history/labels.ts';
import { Problem, wrongState } from '../platform/http/problem.ts';
import type { Action } from '../platform/http/route.ts';
import { ensureJournaled } from '../platform/journal/journal.ts';
import { inBoth, type Language, languageOf } from '../platform/language.ts';
import { isStale, refusingStale, requireVersion } from '../platform/rows/stale.ts';
import type { Rule } from '../platform/rows/writer.ts';
import { PAYMENT_ACTIONS, type PaymentActionName } from './actions.ts';
import { keptAuthorization } from './captures/authorization.ts';
import { fileChargesToDecide } from './doubt.ts';
import { PAYMENT_LABELS } from './labels.ts';
import { type Payment, type StoredPayment, withNoSteps } from './payment.ts';
import { sumOfCents } from './refunds/refund.ts';
import { keptSale } from './refunds/request.ts';
import { idleRefund } from './refunds/void-outcomes.ts';
import { rivalWords, standingOf } from './standing.ts';
import { paymentStore } from './store.ts';

/** Who asks for a change, and the version that they saw. The shop has no `operator`. */
type Asker = Pick<Action, 'version'> & { operator?: string | undefined };

export interface Accepted {
  payment: StoredPayment;
  isNew: boolean;
}

/** Makes a change that the shop or an operator asks for, unless the request is a repeat or was decided on an earlier version. */
export async function changeAsAsked(
  ctx: Context,
  seen: StoredPayment,
  asker: Asker,
  rule: Rule<Payment>,
  isRepeat: (payment: Payment) => boolean = () => false,
): Promise<Accepted> {
  let isNew = false;
  const change = paymentStore(ctx).change(withNoSteps(seen), (current, moment) => {
    isNew = !isRepeat(current);
    if (!isNew) return current;
    requireUnchanged(current, asker);
    return rule(current, moment);
  });
  const payment = await refusingStale(ctx, PAYMENT_LABELS, seen.id, change);
  if (!isNew) await ensureJournaled(ctx, 'payment', [seen.id]);
  return { payment, isNew };
}

/** The standing, and who acted and why, are for operators. */
function requireUnchanged(payment: StoredPayment, asker: Asker): void {
  if (!asker.operator && isStale(payment, asker))
    throw new Problem(
      409,
      'stale',
      `The payment has changed since you saw it, so nothing was done. It is now ${payment.state}.`,
    );
  requireVersion(payment, asker, (language) => standingOf(language, payment));
}

/** Takes an action that the payment's standing offers, and refuses any other. */
export async function actOnPayment(
  ctx: Context,
  seen: StoredPayment,
  name: PaymentActionName,
  action: Action,
): Promise<{ payment: StoredPayment; did: string }> {
  const why = { cause: 'operator', operator: action.operator, detail: action.reason } as const;
  let before = seen;
  const { payment } = await changeAsAsked(ctx, seen, action, (current, moment) => {
    before = current;
    if (PAYMENT_ACTIONS[name].isAllowed(current)) return PAYMENT_ACTIONS[name].apply(current, why, moment);
    throw wrongState(inBoth(ctx.settings, (language) => doesNotApply(language, current, name)));
  }).catch((error: unknown) => {
    if ((error as { constraint?: string }).constraint !== 'one_live_payment') throw error;
    throw wrongState(inBoth(ctx.settings, (language) => rivalWords(language, seen)));
  });
  return { payment, did: didOf(languageOf(ctx.settings), name, before, payment) };
}

function doesNotApply(language: Language, payment: Payment, name: PaymentActionName): string {
  const { label, truth } = standingOf(language, payment);
  const action = actionName(language, PAYMENT_LABELS, name);
  const voiding =
    payment.neverConfirm && name === 'confirm'
      ? language.say(' Its sale is being voided.', ' A venda está sendo estornada.')
      : '';
  return language.say(
    `Payment ${payment.id} stands as "${label}", so "${name}" does not apply. ${truth}${voiding}`,
    `O pagamento ${payment.id} consta como "${label}", então "${action}" não se aplica. ${truth}${voiding}`,
  );
}

export function refundAskedFor({ say, money }: Language, cents: number): string {
  return say(
    `A refund of ${money(cents)} was asked for. It counts as made once the acquirer shows it.`,
    `Foi solicitado um estorno de ${money(cents)}. Ele conta como feito quando o adquirente o mostrar.`,
  );
}

export function captureAskedFor({ say, money }: Language, { captureCents }: StoredPayment): string {
  const amount = money(captureCents ?? 0);
  return say(
    `A capture of ${amount} was asked for. The payment is confirmed once the acquirer has made it.`,
    `Foi solicitada uma captura de ${amount}. O pagamento é confirmado quando o adquirente a fizer.`,
  );
}

function didOf(
  language: Language,
  name: PaymentActionName,
  before: StoredPayment,
  after: StoredPayment,
): string {
  const { say, money } = language;
  const amount = money((idleRefund(before) ?? fileChargesToDecide(before)[0] ?? before).amountCents);
  const asked = sumOfCents(after.refunds.slice(before.refunds.length));
  switch (name) {
    case 'confirm':
      return keptSale(after)
        ? say(
            'The charge was kept, and the payment is confirmed.',
            'A cobrança foi mantida, e o pagamento está confirmado.',
          )
        : say(
            'The payment is confirmed on your word. Vigia goes on asking the acquirer for its charge.',
            'O pagamento está confirmado pela sua palavra. O Vigia continua consultando a cobrança no adquirente.',
          );
    case 'capture':
      return captureAskedFor(language, after);
    case 'cancel':
      if (keptAuthorization(before))
        return say(
          'The payment is cancelled, and the customer can pay again. Vigia is voiding its authorization.',
          'O pagamento está cancelado, e o cliente pode pagar de novo. O Vigia está desfazendo a autorização.',
        );
      return say(
        'The payment is cancelled, and the customer can pay again. Vigia goes on watching for a charge.',
        'O pagamento está cancelado, e o cliente pode pagar de novo. O Vigia continua atento a uma cobrança.',
      );
    case 'refund':
      return asked > 0
        ? refundAskedFor(language, asked)
        : say(
            'No money was sent, since Vigia knows of no charge. It asks the acquirer, and refunds one that it finds.',
            'Nenhum dinheiro foi enviado, pois o Vigia não conhece cobrança. Ele consulta o adquirente, e estorna a que encontrar.',
          );
    case 'mark-refunded':
      return say(
        `${amount} was marked as refunded. Vigia sends no money for it.`,
        `O valor de ${amount} foi marcado como estornado. O Vigia não envia dinheiro por ele.`,
      );
    case 'retry-refund':
      return say(
        `The refund of ${amount} will be sent. It counts as made once the acquirer shows it.`,
        `O estorno de ${amount} será enviado. Ele conta como feito quando o adquirente o mostrar.`,
      );
    case 'drop-refund':
      return say(
        `The refund of ${amount} was given up, and will not be sent.`,
        `O estorno de ${amount} foi abandonado, e não será enviado.`,
      );
  }
}
