import type { Settings } from '../platform/config/settings.ts';
import type { Tx } from '../platform/db/transaction.ts';
import type { Action } from '../platform/http/route.ts';
import { languageOf, listSome } from '../platform/language.ts';
import { type Alert, alertChannels } from './channels.ts';
import { type NewCase, wingOf } from './kinds.ts';
import { post } from './outbox.ts';
import { subjectInWords, wordsFor } from './wording/words-for.ts';

export async function announce(
  tx: Tx,
  cases: readonly NewCase[],
  status: Alert['status'],
  by?: Action,
): Promise<void> {
  if (cases.length === 0) return;
  for (const { kind, subject } of cases)
    tx.logs.push([{ kind, subject }, `case ${status === 'open' ? 'opened' : 'closed'}`]);
  const channels = Object.entries(alertChannels(tx.settings));
  const postings = cases.flatMap((found) => {
    const payload = alertOf(tx.settings, found, status, by);
    const told = channels.filter(([, { about }]) => about.includes(wingOf(found.kind)));
    return told.map(([channel]) => ({ channel, topic: found.kind, payload }));
  });
  await post(tx, postings);
}

export function alertOf(settings: Settings, found: NewCase, status: Alert['status'], by?: Action): Alert {
  const language = languageOf(settings);
  const { kind, subject } = found;
  const words = wordsFor(language, found);
  if (status === 'open') {
    const toDo = `${language.say('What to do', 'O que fazer')}: ${words.toDo}`;
    return {
      kind,
      subject,
      status,
      title: words.title,
      lines: [words.happened, toDo, ...consoleLink(settings, words.page)],
    };
  }
  const how = by
    ? language.say(`Closed by ${by.operator}`, `Fechado por ${by.operator}`) +
      (by.reason ? `: ${by.reason}` : '.')
    : (words.ended ?? language.say('Its cause is gone.', 'A causa deixou de existir.'));
  const title = `${by ? language.say('Closed', 'Fechado') : language.say('Resolved', 'Resolvido')}: ${words.title}`;
  return { kind, subject, status, title, lines: [`${subjectInWords(language, found)}: ${how}`] };
}

/** Several alerts of one kind and status as one, with the first as its example. */
export function mergeAlerts(settings: Settings, first: Alert, others: readonly Alert[]): Alert {
  if (others.length === 0) return first;
  const language = languageOf(settings);
  const subjects = [first, ...others].map(({ kind, subject }) =>
    subjectInWords(language, { kind, subject: subject ?? '' }),
  );
  return {
    ...first,
    subject: null,
    title: `${first.title} (${language.number(subjects.length)} ${language.say('cases', 'casos')})`,
    lines: [
      listSome(language, subjects),
      language.say('The first of them:', 'O primeiro deles:'),
      ...first.lines,
    ],
  };
}

export function consoleLink({ web }: Settings, page: string): string[] {
  return web.publicUrl ? [`${web.publicUrl}/console${page}`] : [];
}
