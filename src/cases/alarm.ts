import type { Alarm } from '../calls/breaker-store.ts';
import type { Message } from '../platform/message.ts';
import type { CaseKey } from './kind.ts';
import { endCase, keepCaseOpen } from './lasting.ts';
import { isCaseOpen } from './queries.ts';

/** Why a breaker opened its case. With no `unanswered` calls, the system refused ours or none was made. */
export interface Trouble {
  answer: Message | null;
  unanswered?: number;
}

/** The case of a breaker. `more` is added to its details. */
export function alarmOf<Details extends Trouble>(key: CaseKey<Details>, more?: Partial<Details>): Alarm {
  return {
    isOpen: isCaseOpen(key),
    open: (tx, trouble, since) =>
      keepCaseOpen<Trouble>(tx, { ...key, details: { ...trouble, ...more } }, since),
    close: (tx) => endCase(tx, key),
  };
}
