import type { Voice } from '../../core/messages.ts';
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
  [Kind in Kinds]: (voice: Voice, subject: string, details: CaseDetails[Kind]) => Words;
};

export function lastAnswer({ say }: Pick<Voice, 'say'>, answer: string | null): string {
  return answer ? say(` Last attempt: ${answer}`, ` Última tentativa: ${answer}`) : '';
}
