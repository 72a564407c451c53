import type { Flow } from '../../calls/breaker.ts';
import { causeName } from '../../platform/history/labels.ts';
import { inWords } from '../../platform/message.ts';
import type { Visit } from '../../ui/page.ts';
import { doubtedAt } from '../gaps.ts';
import { gateDecisionOf, waitsFor } from '../gate.ts';
import { ORDER_LABELS } from '../labels.ts';
import { type Facts, isBacklog } from '../merge.ts';
import type { StoredOrder } from '../order.ts';
import { differenceWords, whyStranded } from '../sentences.ts';

/** Where an order is now, and what happens to it next. */
export function standingOf(visit: Visit, order: StoredOrder, flow: Flow): string {
  const { say, time } = visit;
  const { erasedAt, problem } = order;
  const fetching = hasFailedFetch(order) && inWords(visit, problem ?? '');
  return [
    byState(visit, order, flow),
    erasedAt &&
      (order.keptParty === 'customer'
        ? say(
            `Its installer's personal data was erased at ${time(erasedAt)}.`,
            `Os dados pessoais do integrador foram apagados em ${time(erasedAt)}.`,
          )
        : say(
            `Its personal data was erased at ${time(erasedAt)}.`,
            `Os dados pessoais foram apagados em ${time(erasedAt)}.`,
          )),
    fetching &&
      say(
        `The last try to fetch it from PIED: ${fetching}`,
        `A última tentativa de buscá-lo na PIED: ${fetching}`,
      ),
  ]
    .filter(Boolean)
    .join(' ');
}

function hasFailedFetch({ state, problem, fetchAttempts }: StoredOrder): boolean {
  return problem !== null && fetchAttempts > 0 && state !== 'rejected' && state !== 'delivered';
}

/** The words of a failed fetch stay after a later one has worked. */
export function hasErpAnswer(order: StoredOrder): boolean {
  return (
    !hasFailedFetch(order) &&
    (order.state === 'rejected' || order.call.sentAt !== null || order.call.tries > 0)
  );
}

function byState(visit: Visit, order: StoredOrder, flow: Flow): string {
  const { say } = visit;
  switch (order.state) {
    case 'captured':
      return order.facts
        ? leftOut(visit, order, order.facts)
        : say(
            'Vigia has nothing from PIED on this order yet.',
            'O Vigia ainda não tem nada da PIED sobre este pedido.',
          );
    case 'queued':
      return queued(visit, order, flow);
    case 'sending':
      return say(
        'It is being sent to the ERP now. Do not type it in.',
        'Ele está sendo enviado ao ERP agora. Não o digite.',
      );
    case 'ambiguous':
      if (order.call.isUnrecorded)
        return say(
          'It may have been sent in a time that the database has lost. Vigia is looking for it in the ERP. Do not type it in.',
          'Ele pode ter sido enviado num intervalo que o banco de dados perdeu. O Vigia o está procurando no ERP. Não o digite.',
        );
      return say(
        'It was sent, and the ERP gave no clear answer. Vigia is asking whether it arrived. Do not type it in.',
        'Ele foi enviado, e o ERP não deu resposta clara. O Vigia está consultando se ele chegou. Não o digite.',
      );
    case 'escalated':
      if (order.erpDifference)
        return `${differenceWords(visit, order.erpDifference)} ${say('It waits for a person to look.', 'Ele aguarda alguém conferir.')}`;
      return say(
        'It may or may not be in the ERP, and waits for a person to look.',
        'Ele pode estar no ERP ou não, e aguarda alguém conferir.',
      );
    case 'rejected':
      if (doubtedAt(order, visit.settings))
        return say(
          'It was refused, but may have been sent again in a time that the database has lost. Do not type it in.',
          'Ele foi recusado, mas pode ter sido reenviado num intervalo que o banco de dados perdeu. Não o digite.',
        );
      return say(
        'It was refused, and is not in the ERP. It goes again if a person enqueues it, or if it is corrected in PIED.',
        'Ele foi recusado, e não está no ERP. Vai de novo se alguém o enfileirar, ou se for corrigido na PIED.',
      );
    case 'delivered':
      return delivered(visit, order);
    case 'dismissed':
      return say('It was dismissed, and will not be sent.', 'Ele foi descartado, e não será enviado.');
  }
}

function leftOut(visit: Visit, order: StoredOrder, facts: Facts): string {
  const { say } = visit;
  const { due, why } = gateDecisionOf(order, facts, visit);
  const reason =
    due || why === 'unpaid' || why === 'removed'
      ? `${causeName(visit, ORDER_LABELS, why)}.`
      : whyStranded(visit, why);
  const backlog = isBacklog(facts)
    ? say(
        ' It is one of the old orders that were there before Vigia.',
        ' É um dos pedidos antigos, de antes do Vigia.',
      )
    : '';
  return `${say('It is not in the queue for the ERP.', 'Ele não está na fila para o ERP.')} ${reason}${backlog}`;
}

function queued(visit: Visit, order: StoredOrder, flow: Flow): string {
  const { say, settings } = visit;
  const waits = {
    poll: say(
      'The database went back, so it waits for PIED to show it again.',
      'O banco de dados voltou no tempo, então ele aguarda a PIED mostrá-lo de novo.',
    ),
    fetch: say('It waits for PIED to give it in full.', 'Ele aguarda a PIED entregá-lo completo.'),
    'odd-total': say(
      'Its total does not match its items, so it waits for a person.',
      'O total não bate com os itens, então ele aguarda uma pessoa.',
    ),
    thin: say(
      'It is incomplete in PIED, so it waits for a person.',
      'Ele está incompleto na PIED, então aguarda uma pessoa.',
    ),
  };
  const flows = {
    held: say(
      'Sending to the ERP is on hold, so it stays here until someone releases that.',
      'O envio ao ERP está suspenso, então ele fica aqui até alguém liberar.',
    ),
    probing: say(
      'The ERP is failing, so orders go one at a time until it answers.',
      'O ERP está falhando, então os pedidos vão um de cada vez até ele responder.',
    ),
    // Either the ERP asked for a wait, or it is failing and the next probe is not due.
    paused: say(
      'Sending is paused for a moment, and resumes by itself.',
      'O envio está pausado por um momento, e volta sozinho.',
    ),
    open: '',
  };
  const cause = waitsFor(order, visit);
  return [
    say('It is in the queue for the ERP.', 'Ele está na fila para o ERP.'),
    cause && waits[cause],
    settings.has.erp ? flows[flow] : say('No ERP is set.', 'Não há ERP configurado.'),
  ]
    .filter(Boolean)
    .join(' ');
}

function delivered({ say, time }: Visit, { deliveredAt, deliveredBy, missingSince }: StoredOrder): string {
  const when = time(deliveredAt as Date);
  if (missingSince)
    return say(
      `It was taken for delivered at ${when}, but the ERP's lookup does not show it.`,
      `Ele foi dado como entregue em ${when}, mas a consulta ao ERP não o mostra.`,
    );
  return deliveredBy === 'operator'
    ? say(
        `It was marked as entered by hand at ${when}, so Vigia will not send it.`,
        `Ele foi marcado como digitado em ${when}, então o Vigia não vai enviá-lo.`,
      )
    : say(`It was delivered at ${when}. Do not type it in.`, `Ele foi entregue em ${when}. Não o digite.`);
}
