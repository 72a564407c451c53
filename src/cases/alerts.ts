import type { Settings } from '../platform/config/settings.ts';
import type { Action } from '../platform/http/route.ts';
import { languageOf, listSome } from '../platform/language.ts';
import type { Alert } from '../ports/alerts.ts';
import type { NewCase } from './kind.ts';
import { subjectInWords, wordsFor } from './words.ts';

export function alertOf(settings: Settings, found: NewCase, status: Alert['status'], by?: Action): Alert {
  const language = languageOf(settings);
  const subjectName = subjectInWords(language, found);
  const about = {
    kind: found.kind.name,
    subject: found.subject,
    subjectName,
    gravity: found.kind.gravity,
    status,
  };
  // Without the note of a calm spell, which may be over before anyone reads the alert.
  const words = wordsFor(language, { ...found, calmSince: null });
  if (status === 'open') {
    const toDo = `${language.say('What to do', 'O que fazer')}: ${words.toDo}`;
    return {
      ...about,
      title: words.title,
      lines: [words.happened, toDo, ...consoleLink(settings, words.page)],
    };
  }
  const how = by
    ? language.say(`Closed by ${by.operator}`, `Fechado por ${by.operator}`) +
      (by.reason ? `: ${by.reason}` : '.')
    : (words.ended ?? language.say('Its cause is gone.', 'A causa deixou de existir.'));
  const title = `${by ? language.say('Closed', 'Fechado') : language.say('Resolved', 'Resolvido')}: ${words.title}`;
  return { ...about, title, lines: [`${subjectName}: ${how}`] };
}

export function asReminder(settings: Settings, alert: Alert, openedAt: Date): Alert {
  const { say, time } = languageOf(settings);
  const since = say(`This case opened at ${time(openedAt)}.`, `Este caso foi aberto em ${time(openedAt)}.`);
  return {
    ...alert,
    title: `${say('Still open', 'Ainda aberto')}: ${alert.title}`,
    lines: [since, ...alert.lines],
  };
}

/** Several alerts of one kind and status as one, with the first as its example. */
export function mergeAlerts(
  settings: Settings,
  first: Alert,
  others: readonly Pick<Alert, 'subjectName'>[],
): Alert {
  if (others.length === 0) return first;
  const language = languageOf(settings);
  const subjects = [first, ...others].map(({ subjectName }) => subjectName ?? '');
  return {
    ...first,
    subject: null,
    subjectName: undefined,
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
