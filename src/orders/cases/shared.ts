import type { CaseKind, Words } from '../../cases/kind.ts';
import { orderPage } from '../labels.ts';
import type { Reversal } from '../reversal.ts';
import { piedShows } from '../sentences.ts';

export const EXAMPLE_CODE = '260999999';

export function onOrder(code: string): Pick<Words, 'page' | 'pageName'> {
  return { page: orderPage(code), pageName: code };
}

export interface Reversed {
  reversal?: Reversal | null;
}

/** The usual advice for an order that has not reached the ERP is to send it, which a reversal makes wrong. */
export function withReversal<Details extends Reversed>(
  usual: CaseKind<Details>['words'],
): CaseKind<Details>['words'] {
  return (language, code, details) => {
    const words = usual(language, code, details);
    if (!details.reversal) return words;
    return {
      ...words,
      happened: `${words.happened.replace(/[^.!?]$/, '$&.')} ${piedShows(language, details.reversal)}`,
      toDo: language.say(
        'Check the order in PIED. If it no longer stands, cancel any sale for it in the ERP, and dismiss it here.',
        'Confira o pedido na PIED. Se ele não vale mais, cancele no ERP qualquer venda dele, e descarte-o aqui.',
      ),
    };
  };
}
