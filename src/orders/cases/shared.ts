import type { CaseKind, StoredCase, Words } from '../../cases/kind.ts';
import type { Database } from '../../platform/db/database.ts';
import { readHistory } from '../../platform/history/history.ts';
import type { Message } from '../../platform/message.ts';
import { orderPage } from '../labels.ts';
import { lastAnswerOf } from '../order.ts';
import { findOutlines } from '../queries.ts';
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

/** The last answer about the case's order: the newest while the case is open, and afterwards the one that it opened on. */
export async function answerFromOrder(
  db: Database,
  { subject, openedAt, closedAt }: StoredCase<object>,
): Promise<{ answer: Message | null }> {
  if (!closedAt) {
    const [order] = await findOutlines(db, [subject]);
    return { answer: order ? lastAnswerOf(order) : null };
  }
  const step = (await readHistory(db, 'order', subject)).findLast(
    ({ at, to, detail, operator }) => at <= openedAt && !operator && (detail || to === 'sending'),
  );
  return { answer: step?.detail ?? null };
}
