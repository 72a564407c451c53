import type { Alarm } from '../calls/breaker-store.ts';
import { endCase, keepCaseOpen } from './lasting.ts';
import { isCaseOpen } from './queries.ts';

type Kind = 'erp-unreachable' | 'acquirer-unreachable' | 'pied-unreachable' | 'lookup-untrusted';

/** The case of a breaker. */
export function alarmOf(key: { kind: Kind; subject: string }, calls?: 'voids'): Alarm {
  return {
    isOpen: isCaseOpen(key),
    open: (tx, trouble, since) => keepCaseOpen(tx, { ...key, details: { ...trouble, calls } }, since),
    close: (tx) => endCase(tx, key),
  };
}
