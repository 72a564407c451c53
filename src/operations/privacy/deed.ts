import type { Database } from '../../platform/db/database.ts';
import { ERASED } from '../../platform/erased.ts';
import type { Action } from '../../platform/http/route.ts';
import { recordDeed } from '../../records/audit.ts';
import type { Holdings } from './find.ts';
import { ANY_EMAIL, ANY_TAX_NUMBER, closeMarksOf, masked, matcherOf, phraseMark } from './marks.ts';

/** The audit names the orders and payments. The person is taken out of the reason, and so is any tax number or e-mail address. */
export function recordPrivacyDeed(
  scope: { db: Database; now: Date },
  action: 'export-person' | 'erase-person',
  { person, details, marks, orders, payments }: Holdings,
  { operator, reason }: Action,
): Promise<void> {
  const matcher = matcherOf([
    ...marks,
    ...details.flatMap(closeMarksOf),
    ...(person.purchaseId ? [phraseMark([person.purchaseId.toLowerCase()])] : []),
    ANY_TAX_NUMBER,
    ANY_EMAIL,
  ]);
  const subject = [...orders.map(({ code }) => code), ...payments.map(({ id }) => id)].join(', ') || '—';
  // Once they are erased, nothing is left to know their name by.
  const kept = details.some(({ name }) => name !== ERASED) ? masked(reason, matcher) : ERASED;
  return recordDeed(scope, { entity: 'privacy', action, subject, operator, reason: kept });
}
