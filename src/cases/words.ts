import type { Language } from '../platform/language.ts';
import type { Message } from '../platform/message.ts';
import { inWords } from '../platform/message.ts';
import type { CaseKey, NewCase, Words } from './kind.ts';

/** Every alert, page, route and command words a case through this. */
export function wordsFor(language: Language, { kind, subject, details }: NewCase): Words {
  return kind.words(language, subject, details);
}

export function subjectInWords({ say }: Language, { kind, subject }: CaseKey): string {
  return say(subject, kind.subjectInPortuguese?.(subject) ?? subject);
}

/** A sentence to add to what happened. */
export function lastAnswer({ say }: Pick<Language, 'say'>, answer: Message | null): string {
  return answer ? ` ${say('Last attempt', 'Última tentativa')}: ${inWords({ say }, answer)}` : '';
}
