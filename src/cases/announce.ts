import type { Tx } from '../platform/db/transaction.ts';
import { type Alert, alertChannels } from './channels.ts';
import type { CaseKey } from './kind.ts';
import { post } from './outbox.ts';

/** An alert as the outbox keeps it, with its kind as the topic. It is worded from its case when it is sent. */
export interface CaseNews {
  caseId: number;
  subject: string;
  status: Alert['status'];
  /** The news is that an operator closed it, and not that its cause has gone. */
  byHand?: boolean;
}

export async function announce(
  tx: Tx,
  cases: readonly (CaseKey & { id: number })[],
  news: Pick<CaseNews, 'status' | 'byHand'>,
): Promise<void> {
  if (cases.length === 0) return;
  for (const { kind, subject } of cases)
    tx.logs.push([{ kind: kind.name, subject }, `case ${news.status === 'open' ? 'opened' : 'closed'}`]);
  const channels = Object.entries(alertChannels(tx.settings));
  const postings = cases.flatMap(({ id, kind, subject }) => {
    const payload: CaseNews = { caseId: id, subject, ...news };
    const told = channels.filter(([, { about }]) => about.includes(kind.audience));
    return told.map(([channel]) => ({ channel, topic: kind.name, payload }));
  });
  await post(tx, postings);
}
