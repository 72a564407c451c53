import type { Language } from '../../platform/language.ts';
import type { ErpDifference, OddTotal, Reversal } from '../kinds.ts';
import type { Words } from './types.ts';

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

/** The usual advice for an order that has not reached the ERP is to send it, which a reversal makes wrong. */
export function withReversal(language: Language, words: Words, reversal: Reversal): Words {
  return {
    ...words,
    happened: `${words.happened.replace(/[^.!?]$/, '$&.')} ${piedShows(language, reversal)}`,
    toDo: language.say(
      'Check the order in PIED. If it no longer stands, cancel any sale for it in the ERP, and dismiss it here.',
      'Confira o pedido na PIED. Se ele não vale mais, cancele no ERP qualquer venda dele, e descarte-o aqui.',
    ),
  };
}
