import type { Language } from '../../platform/language.ts';
import { inWords } from '../../platform/messages/translate.ts';
import type { CaseDetails, CaseKind } from '../kinds.ts';

/** A case in words. Plain text: each channel escapes it in its own way. */
export interface Words {
  title: string;
  happened: string;
  toDo: string;
  /** What the closing notice says, where there is more to say than that the cause is gone. */
  ended?: string | undefined;
  /** The console page on which to act. */
  page: string;
}

export type Wording<Kinds extends CaseKind> = {
  [Kind in Kinds]: (language: Language, subject: string, details: CaseDetails[Kind]) => Words;
};

export function lastAnswer({ say }: Pick<Language, 'say'>, answer: string | null): string {
  return answer ? ` ${say('Last attempt', 'Última tentativa')}: ${inWords({ say }, answer)}` : '';
}
