import type { Moment } from '../platform/db/transaction.ts';
import { causeName } from '../platform/history/labels.ts';
import type { Language } from '../platform/language.ts';
import { inWords } from '../platform/message.ts';
import { isIn } from '../platform/rows/states.ts';
import { isPaidAfterErasure } from './erased.ts';
import { doubtedAt } from './gaps.ts';
import { gateDecisionOf, waitsFor } from './gate.ts';
import { ORDER_LABELS } from './labels.ts';
import { isBacklog } from './merge.ts';
import { awaitsReadBack, deliveryTimeOf, type StoredOrder } from './order.ts';
import { differenceWords, whyStranded } from './sentences.ts';
import type { OrderStandingName } from './standing.ts';

/** Where an order is now, and what happens to it next. */
export function truthOf(
  language: Language,
  name: OrderStandingName,
  order: StoredOrder,
  moment: Moment,
): string {
  const { say } = language;
  const fetching = hasFailedFetch(order) && inWords(language, order.problem ?? '');
  return [
    ...(order.state === 'delivered' ? inErp(language, name, order) : notInErp(language, order, moment)),
    erasure(language, order),
    fetching &&
      say(
        `The last try to fetch it from PIED: ${fetching}`,
        `A última tentativa de buscá-lo na PIED: ${fetching}`,
      ),
  ]
    .filter(Boolean)
    .join(' ');
}

export function doubtOf({ say, time }: Language, order: StoredOrder, { settings }: Moment): string | null {
  const { state, earlierDelivery, missingSince } = order;
  if (doubtedAt(order, settings))
    return say(
      'It may have been sent in a time that the database has lost. Do not type it in without looking in the ERP.',
      'Ele pode ter sido enviado num intervalo que o banco de dados perdeu. Não o digite sem conferir no ERP.',
    );
  if (isIn(order, 'sending', 'ambiguous', 'escalated') && !order.erpDifference)
    return say('It may or may not be in the ERP.', 'Ele pode estar no ERP ou não.');
  if (earlierDelivery && state !== 'delivered') {
    const when = time(new Date(earlierDelivery.at));
    return say(
      `Before it was resent, it was taken for delivered at ${when}, so the ERP may have it.`,
      `Antes do reenvio, ele foi dado como entregue em ${when}, então o ERP pode tê-lo.`,
    );
  }
  if (missingSince)
    return say(
      'Only a look in the ERP itself can tell whether it is there.',
      'Só conferindo no próprio ERP é possível saber se ele está lá.',
    );
  return awaitsReadBack(order) && order.deliveredBy === 'insert' && !earlierDelivery
    ? say('No lookup has shown it in the ERP yet.', 'Nenhuma consulta o mostrou no ERP ainda.')
    : null;
}

export function hasFailedFetch({ state, problem, fetchAttempts }: StoredOrder): boolean {
  return problem !== null && fetchAttempts > 0 && state !== 'rejected' && state !== 'delivered';
}

type Sentences = (string | false | null | undefined)[];

function notInErp(language: Language, order: StoredOrder, moment: Moment): Sentences {
  const { say } = language;
  if (order.state === 'captured') return leftOut(language, order, moment);
  if (order.state === 'queued') return queued(language, order, moment);
  const sentences: Partial<Record<StoredOrder['state'], Sentences>> = {
    sending: [
      say(
        'It is being sent to the ERP now. Do not type it in.',
        'Ele está sendo enviado ao ERP agora. Não o digite.',
      ),
    ],
    ambiguous: [
      order.call.isUnrecorded
        ? say('Vigia is looking for it in the ERP.', 'O Vigia o está procurando no ERP.')
        : say(
            'It was sent, and the ERP gave no clear answer. Vigia is asking whether it arrived.',
            'Ele foi enviado, e o ERP não deu resposta clara. O Vigia está consultando se ele chegou.',
          ),
      say('Do not type it in.', 'Não o digite.'),
    ],
    escalated: [
      order.erpDifference && differenceWords(language, order.erpDifference),
      say('It waits for a person to look in the ERP.', 'Ele aguarda alguém conferir no ERP.'),
    ],
    rejected: [
      doubtedAt(order, moment.settings)
        ? say('It was refused.', 'Ele foi recusado.')
        : say(
            'It was refused, and is not in the ERP. It goes again if a person enqueues it, or if it is corrected in PIED.',
            'Ele foi recusado, e não está no ERP. Vai de novo se alguém o enfileirar, ou se for corrigido na PIED.',
          ),
    ],
    dismissed: [say('It was dismissed, and will not be sent.', 'Ele foi descartado, e não será enviado.')],
  };
  return sentences[order.state] ?? [];
}

function leftOut(language: Language, order: StoredOrder, moment: Moment): Sentences {
  const [{ say }, { facts }] = [language, order];
  if (!facts)
    return [
      say(
        'Vigia has nothing from PIED on this order yet.',
        'O Vigia ainda não tem nada da PIED sobre este pedido.',
      ),
    ];
  if (isPaidAfterErasure(order))
    return [
      say(
        'It is paid, and Vigia cannot send it, so a person must type it in.',
        'Ele está pago, e o Vigia não pode enviá-lo, então alguém precisa digitá-lo.',
      ),
    ];
  const { due, why } = gateDecisionOf(order, facts, moment);
  return [
    say('It is not in the queue for the ERP.', 'Ele não está na fila para o ERP.'),
    due || why === 'unpaid' || why === 'removed'
      ? `${causeName(language, ORDER_LABELS, why)}.`
      : whyStranded(language, why),
    isBacklog(facts) &&
      say(
        'It is one of the old orders that were there before Vigia.',
        'É um dos pedidos antigos, de antes do Vigia.',
      ),
  ];
}

function queued({ say }: Language, order: StoredOrder, moment: Moment): Sentences {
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
  const cause = waitsFor(order, moment);
  return [
    say('It is in the queue for the ERP.', 'Ele está na fila para o ERP.'),
    cause && waits[cause],
    !moment.settings.has.erp && say('No ERP is set.', 'Não há ERP configurado.'),
  ];
}

function inErp(language: Language, name: OrderStandingName, order: StoredOrder): Sentences {
  const { say } = language;
  const isMarked = order.deliveredBy === 'operator';
  if (name === 'missing')
    return [
      say('Vigia does not find it in the ERP.', 'O Vigia não o encontra no ERP.'),
      isMarked
        ? say('It had been marked as entered by hand.', 'Ele havia sido marcado como digitado.')
        : say('It goes again only if a person resends it.', 'Ele só vai de novo se alguém o reenviar.'),
    ];
  const troubles: Partial<Record<OrderStandingName, string>> = {
    duplicate: say(
      'The ERP may hold more than one copy of it, and a person must look.',
      'O ERP pode ter mais de uma cópia dele, e alguém precisa conferir.',
    ),
    differs: say(
      'Its sale in the ERP is cancelled or has another total, and a person must correct that.',
      'A venda dele no ERP está cancelada ou tem outro total, e alguém precisa corrigir.',
    ),
    changed: say(
      'It has changed in PIED, and a person must correct it in the ERP.',
      'Ele mudou na PIED, e alguém precisa corrigi-lo no ERP.',
    ),
  };
  return [
    troubles[name],
    howItCame(language, order),
    !isMarked &&
      order.earlierDelivery &&
      say(
        'The last resend sent nothing, because the lookup found it in the ERP.',
        'O último reenvio não enviou nada, porque a consulta o encontrou no ERP.',
      ),
    !isMarked && say('Do not type it in.', 'Não o digite.'),
  ];
}

function howItCame({ say, time }: Language, order: StoredOrder): string {
  const [when, sentAt] = [time(order.deliveredAt as Date), deliveryTimeOf(order)];
  if (order.markedFrom === 'delivered')
    return say(
      'Vigia did not find it in the ERP. It was then marked as entered by hand, so Vigia will not send it or look for it.',
      'O Vigia não o encontrou no ERP. Depois ele foi marcado como digitado, então o Vigia não vai enviá-lo nem procurá-lo.',
    );
  if (order.deliveredBy === 'operator')
    return say(
      `It was marked as entered by hand at ${when}, so Vigia will not send it.`,
      `Ele foi marcado como digitado em ${when}, então o Vigia não vai enviá-lo.`,
    );
  if (order.deliveredBy === 'insert')
    return say(`It was delivered at ${when}.`, `Ele foi entregue em ${when}.`);
  return sentAt
    ? say(
        `It was sent at ${time(sentAt)}, and at ${when} Vigia learnt that the ERP has it.`,
        `Ele foi enviado em ${time(sentAt)}, e em ${when} o Vigia soube que o ERP o tem.`,
      )
    : say(
        `At ${when} Vigia found it already in the ERP, and added nothing. Vigia does not know when it got there.`,
        `Em ${when} o Vigia o encontrou já no ERP, e não incluiu nada. O Vigia não sabe quando ele chegou lá.`,
      );
}

function erasure({ say, time }: Language, { erasedAt, keptParty }: StoredOrder): string | null {
  if (!erasedAt) return null;
  return keptParty === 'customer'
    ? say(
        `Its installer's personal data was erased at ${time(erasedAt)}.`,
        `Os dados pessoais do integrador foram apagados em ${time(erasedAt)}.`,
      )
    : say(
        `Its personal data was erased at ${time(erasedAt)}.`,
        `Os dados pessoais foram apagados em ${time(erasedAt)}.`,
      );
}
