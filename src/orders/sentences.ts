import type { Flow } from '../calls/breaker.ts';
import type { Language } from '../platform/language.ts';
import type { StrandedReason } from './gate.ts';
import type { Lack } from './known-content.ts';
import type { OddTotal } from './odd-total.ts';
import type { ErpDifference } from './order.ts';
import type { Reversal } from './reversal.ts';

// Sentences that an order's cases, its pages and its refusals share.

export function reversalName({ say }: Pick<Language, 'say'>, reversal: Reversal): string {
  return reversal === 'removed'
    ? say('removed or cancelled', 'removido ou cancelado')
    : say('no longer paid', 'com o pagamento desfeito');
}

/** With no reversal, it is for an order that was never paid. */
export function piedShows(language: Pick<Language, 'say'>, reversal: Reversal | null): string {
  const shown = reversal ? reversalName(language, reversal) : language.say('not paid', 'não pago');
  return language.say(`PIED shows it as ${shown}.`, `A PIED o mostra como ${shown}.`);
}

export function oddTotalWords(
  { say, money }: Pick<Language, 'say' | 'money'>,
  { totalCents, itemsCents }: OddTotal,
): string {
  return say(
    `Its total is ${money(totalCents)} and its items come to ${money(itemsCents)}. PIED's freight, discount and surcharge do not explain that.`,
    `O total é ${money(totalCents)} e os itens somam ${money(itemsCents)}. O frete, o desconto e o acréscimo da PIED não explicam isso.`,
  );
}

export function differenceWords({ say, money }: Language, difference: ErpDifference): string {
  const { erpId, erpCents, orderCents, cancelled } = difference;
  const id = erpId ? ` (id ${erpId})` : '';
  if (cancelled || erpCents === null || orderCents === null)
    return say(
      `The ERP showed a cancelled sale under this code${id}.`,
      `O ERP mostrou uma venda cancelada com este código${id}.`,
    );
  return say(
    `The ERP showed a sale of ${money(erpCents)} under this code${id}, and the order is for ${money(orderCents)}.`,
    `O ERP mostrou uma venda de ${money(erpCents)} com este código${id}, e o pedido é de ${money(orderCents)}.`,
  );
}

export function whyStranded({ say }: Language, why: StrandedReason): string {
  return {
    'no-floor': say(
      'It was already paid when first seen, and no start date is set for sending such orders (PIED_GATE_PRIMEIRA_CAPTURA_DESDE).',
      'Ele já estava pago quando foi visto, e não há data de início definida para enviar esses pedidos (PIED_GATE_PRIMEIRA_CAPTURA_DESDE).',
    ),
    'no-creation-date': say(
      'It was already paid when first seen, and PIED has not said when it was created.',
      'Ele já estava pago quando foi visto, e a PIED não informou quando foi criado.',
    ),
    'before-floor': say(
      'It was already paid when first seen, and it was created before the start date for sending such orders.',
      'Ele já estava pago quando foi visto, e foi criado antes da data de início do envio desses pedidos.',
    ),
    'too-old': say(
      'It was already paid when first seen, and it is too old to be sent without a person.',
      'Ele já estava pago quando foi visto, e é antigo demais para ser enviado sem uma pessoa.',
    ),
    'payment-in-doubt': say(
      'What PIED has said leaves in doubt whether it is paid. Look at it in PIED.',
      'O que a PIED informou deixa em dúvida se ele está pago. Confira na PIED.',
    ),
  }[why];
}

export function whatIsLacking({ say }: Pick<Language, 'say'>, lacks: readonly Lack[]): string {
  const names: Record<Lack, string> = {
    customer: say('the customer to bill', 'o cliente a faturar'),
    items: say('its items', 'os itens'),
    skus: say('the product codes (SKUs)', 'os códigos dos produtos (SKUs)'),
  };
  const listed = lacks.map((lack) => names[lack]).join(say(' and ', ' e '));
  return say(`Missing from this order: ${listed}.`, `Falta neste pedido: ${listed}.`);
}

/** What keeps every queued order waiting. It is empty while they flow. */
export function flowWords({ say }: Language, flow: Flow): string {
  return {
    held: say(
      'Sending to the ERP is on hold, so it stays in the queue until someone releases that.',
      'O envio ao ERP está suspenso, então ele fica na fila até alguém liberar.',
    ),
    probing: say(
      'The ERP is failing, so orders go one at a time until it answers.',
      'O ERP está falhando, então os pedidos vão um de cada vez até ele responder.',
    ),
    // Either the ERP asked for a wait, or it is failing and the next probe is not due.
    paused: say(
      'Sending is paused for now, and resumes by itself.',
      'O envio está pausado por ora, e volta sozinho.',
    ),
    open: '',
  }[flow];
}
