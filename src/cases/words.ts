import type { Language } from '../platform/language.ts';
import type { Message } from '../platform/message.ts';
import { inWords } from '../platform/message.ts';
import type { CaseKey, NewCase, Words } from './kind.ts';
import type { Case } from './queries.ts';

/** Every alert, page, route and command words a case through this. */
export function wordsFor(
  language: Language,
  found: NewCase & Partial<Pick<Case, 'status' | 'calmSince'>>,
): Words {
  const { kind, subject, details, status, calmSince } = found;
  const words = kind.words(language, subject, details);
  if (status !== 'open' || !calmSince) return words;
  const calm = language.say(
    `This has not been seen since ${language.time(calmSince)}, and the case closes by itself if it stays so. Before that:`,
    `Isto não é visto desde ${language.time(calmSince)}, e o caso fecha sozinho se continuar assim. Antes disso:`,
  );
  const ifBack = language.say('Nothing for now. If it comes back:', 'Nada por ora. Se voltar:');
  return { ...words, happened: `${calm} ${words.happened}`, toDo: `${ifBack} ${words.toDo}` };
}

export function subjectInWords({ say }: Language, { kind, subject }: CaseKey): string {
  return say(subject, kind.subjectInPortuguese?.(subject) ?? subject);
}

/** A sentence to add to what happened. */
export function lastAnswer({ say }: Pick<Language, 'say'>, answer: Message | null): string {
  return answer ? ` ${say('Last attempt', 'Última tentativa')}: ${inWords({ say }, answer)}` : '';
}
