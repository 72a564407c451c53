import type { Settings } from '../platform/config/settings.ts';
import type { Moment } from '../platform/db/transaction.ts';
import { actionName } from '../platform/history/labels.ts';
import { type Problem, wrongState } from '../platform/http/problem.ts';
import type { Action } from '../platform/http/route.ts';
import { inBoth, type Language } from '../platform/language.ts';
import type { Standing } from '../platform/rows/standing.ts';
import { isIn } from '../platform/rows/states.ts';
import { plus } from '../platform/time.ts';
import { ORDER_LABELS } from './labels.ts';
import { type Facts, newest } from './merge.ts';
import { awaitsReadBack, deliveryTimeOf, type StoredOrder } from './order.ts';
import { overrulesPied, reversalOf } from './reversal.ts';
import { piedShows } from './sentences.ts';
import { standingOf } from './standing.ts';

// Why an operator's action on an order is refused.

/** What an operator with an old page must know. */
export function newsOf(
  language: Language,
  order: StoredOrder,
  action: string,
  moment: Moment,
): Pick<Standing, 'label' | 'truth'> {
  const { label, truth } = standingOf(language, order, moment);
  const warning = action === 'mark-entered' && doNotTypeIn(language, order);
  return {
    label,
    truth: warning || (order.facts ? `${truth} ${inPied(language, order, order.facts)}` : truth),
  };
}

/** For someone who is about to type the order into the ERP, or just has. */
function doNotTypeIn({ say }: Language, order: StoredOrder): string {
  if (isIn(order, 'sending', 'ambiguous'))
    return say(
      'Vigia has sent it, and does not know the result yet: do not type it in. If you have, look for a second copy in the ERP.',
      'O Vigia o enviou, e ainda não sabe o resultado: não digite o pedido. Se já digitou, procure uma segunda cópia no ERP.',
    );
  if (order.state !== 'delivered' || order.missingSince) return '';
  if (order.deliveredBy === 'operator')
    return say(
      'Already marked as entered: do not type it in again.',
      'Já marcado como digitado: não digite o pedido de novo.',
    );
  const already = deliveryTimeOf(order)
    ? say('Already sent', 'Já enviado')
    : say('Already in the ERP', 'Já está no ERP');
  return say(
    `${already}: do not type it in. If you have, look for a second copy in the ERP.`,
    `${already}: não digite o pedido. Se já digitou, procure uma segunda cópia no ERP.`,
  );
}

function inPied({ say, time, money }: Language, order: StoredOrder, facts: Facts): string {
  if (overrulesPied(order)) return piedShows({ say }, reversalOf(order));
  const [{ totalCents }, when] = [order, time(new Date(newest(facts).seenAt))];
  const total =
    totalCents === null ? '' : say(`, for ${money(totalCents)}`, `, no valor de ${money(totalCents)}`);
  return say(`PIED showed it at ${when} as paid${total}.`, `A PIED o mostrou em ${when} como pago${total}.`);
}

export function doesNotApply(order: StoredOrder, action: string, moment: Moment): Problem {
  return wrongState(
    inBoth(moment.settings, (language) => {
      const { label } = standingOf(language, order, moment);
      const refusal = language.say(
        `Order ${order.code} is ${label}, so "${action}" does not apply.`,
        `O pedido ${order.code} está ${label}, então "${actionName(language, ORDER_LABELS, action)}" não se aplica.`,
      );
      return action === 'mark-entered' ? `${refusal} ${doNotTypeIn(language, order)}` : refusal;
    }),
  );
}

export function notConfirmed(settings: Settings, order: StoredOrder): Problem {
  return wrongState(
    inBoth(settings, ({ say }) => {
      const advice = say(
        `Nothing was sent. To send order ${order.code} all the same, tick the confirmation on its page.`,
        `Nada foi enviado. Para enviar o pedido ${order.code} mesmo assim, marque a confirmação na página dele.`,
      );
      return `${piedShows({ say }, reversalOf(order))} ${advice}`;
    }),
  );
}

export function refuseHastyResend(order: StoredOrder, { version }: Action, { settings, now }: Moment): void {
  const { code, deliveredAt, deliveredBy } = order;
  if (deliveredBy === 'operator')
    throw wrongState({
      en: `Order ${code} was marked as entered by hand. To send it, undo the mark.`,
      ptBR: `O pedido ${code} foi marcado como digitado. Para enviá-lo, desfaça a marcação.`,
    });
  if (awaitsReadBack(order) && !order.missingSince)
    throw wrongState({
      en: `Vigia is still looking for order ${code} in the ERP. If it stays absent, a case opens.`,
      ptBR: `O Vigia ainda está procurando o pedido ${code} no ERP. Se ele continuar ausente, um caso será aberto.`,
    });
  // A request that is repeated would otherwise send it once more.
  const wasJustResent =
    order.resends > 0 && deliveredAt && now < plus(deliveredAt, settings.timings.inserts.grace);
  if (wasJustResent && !order.missingSince && version === undefined)
    throw wrongState({
      en: `Order ${code} has just been resent. To send it yet again, give its version.`,
      ptBR: `O pedido ${code} acabou de ser reenviado. Para enviá-lo mais uma vez, informe a versão dele.`,
    });
}
