import type { Database } from '../platform/db/database.ts';
import { ERASED } from '../platform/erased.ts';
import { recordDeed } from '../platform/history/audit.ts';
import type { Action } from '../platform/http/route.ts';
import type { Holdings } from './find.ts';
import { compact, mentions } from './mentions.ts';
import { plainName } from './person.ts';

/**
 * The audit names the orders and payments, as many as fit in an entry's subject. It has the reason whole, or not at all
 * if that may give the person away.
 */
export function recordPrivacyDeed(
  scope: { db: Database; now: Date },
  action: 'export-person' | 'erase-person',
  holdings: Holdings,
  { operator, reason }: Action,
): Promise<void> {
  const { orders, payments } = holdings;
  const subject = [...orders.map(({ code }) => code), ...payments.map(({ id }) => id)].join(', ') || '—';
  const kept = mayNameThem(reason, holdings) ? ERASED : reason;
  return recordDeed(scope, { entity: 'privacy', action, subject, operator, reason: kept });
}

const EMAIL_OR_TAX_NUMBER = /@|(?<!\d)(\d{11}|\d{14})(?!\d)/;

const JOINING_WORDS = ['das', 'dos', 'del', 'van', 'von'];

function mayNameThem(reason: string, { person, details }: Holdings): boolean {
  const names = details.flatMap(({ name }) => plainName(name).split(' ')).filter(Boolean);
  const isName = (word: string): boolean =>
    word.length > 2 && !JOINING_WORDS.includes(word) && names.includes(word);
  return (
    // Once they are erased, nothing is left to know their name by.
    names.length === 0 ||
    plainName(reason).split(' ').some(isName) ||
    EMAIL_OR_TAX_NUMBER.test(compact(reason)) ||
    [...details, { name: person.purchaseId ?? null }].some((some) => mentions(reason, some))
  );
}
