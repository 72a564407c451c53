import type { Settings } from '../platform/config/settings.ts';
import type { Tx } from '../platform/db/transaction.ts';
import type { Alert } from '../ports/alerts.ts';
import type { CaseKey } from './kind.ts';
import { type Posting, post } from './outbox.ts';

/** An alert as the outbox keeps it, with its kind as the topic. It is worded from its case when it is sent. */
export interface CaseNews {
  caseId: number;
  subject: string;
  status: Alert['status'];
  /** The news is that an operator closed it, and not that its cause has gone. */
  byHand?: boolean;
  /** It has given way to another case, whose alert says it all. Only a pager is told. */
  isQuiet?: boolean;
  /** The news is that it is still open. */
  isReminder?: boolean;
}

type News = Omit<CaseNews, 'caseId' | 'subject'>;

export type Announced = CaseKey & { id: number; purchaseId?: string | null };

export async function announce(tx: Tx, cases: readonly Announced[], news: News): Promise<void> {
  if (cases.length === 0) return;
  for (const { kind, subject, purchaseId } of news.isQuiet ? [] : cases)
    tx.logs.push([
      { kind: kind.name, subject, purchaseId: purchaseId ?? undefined },
      `case ${news.status === 'open' ? 'opened' : 'closed'}`,
    ]);
  await post(tx, postingsOf(tx.settings, cases, news));
}

export function postingsOf(
  { alertRoutes }: Settings,
  cases: readonly Announced[],
  news: News,
): (Posting & { payload: CaseNews })[] {
  const routes = alertRoutes.filter(({ isPager }) => isPager || !news.isQuiet);
  return cases.flatMap(({ id, kind, subject }) =>
    routes
      // A channel is not told of its own failure.
      .filter(({ name, about }) => about.includes(kind.audience) && name !== subject)
      .map(({ name }) => ({ channel: name, topic: kind.name, payload: { caseId: id, subject, ...news } })),
  );
}
