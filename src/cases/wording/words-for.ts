import type { Language } from '../../platform/language.ts';
import type { CaseKind, NewCase, Reversal } from '../kinds.ts';
import { fleetWording } from './fleet.ts';
import { intakeWording } from './intake.ts';
import { withReversal } from './order-standing.ts';
import { orderWording } from './orders.ts';
import { paymentWording } from './payments.ts';
import { recoveryWording } from './recovery.ts';
import { refundWording } from './refunds.ts';
import { statementWording } from './statements.ts';
import type { Wording, Words } from './types.ts';
import { watchdogWording } from './watchdog.ts';

const WORDING: Wording<CaseKind> = {
  ...fleetWording,
  ...recoveryWording,
  ...orderWording,
  ...intakeWording,
  ...watchdogWording,
  ...paymentWording,
  ...refundWording,
  ...statementWording,
};

/** The subjects that are fixed words. Any other is a code, an id or a date. */
const SUBJECTS = new Map(
  Object.entries({
    acquirer: 'adquirente',
    backfill: 'carga histórica',
    clock: 'relógio',
    code: 'filtro por código',
    database: 'banco de dados',
    dispatch: 'envio ao ERP',
    erp: 'ERP',
    inbox: 'eventos',
    lastUpdateAfter: 'filtro por data',
    payments: 'pagamentos',
    pied: 'PIED',
    poll: 'consulta',
    postgres: 'Postgres',
    redis: 'Redis',
    shop: 'loja',
    statements: 'extratos',
    sweep: 'varredura',
  }),
);

export function subjectInWords(
  { say }: Language,
  { kind, subject }: { kind: string; subject: string },
): string {
  if (kind.startsWith('order-')) return subject;
  if (kind === 'fleet-stalled' && !['postgres', 'redis', 'clock', 'sweep'].includes(subject))
    return say(subject, subject.startsWith('queue ') ? subject.replace('queue', 'fila') : `papel ${subject}`);
  return say(subject, SUBJECTS.get(subject) ?? subject.replace(/ voids$/, ' (estornos)'));
}

export function wordsFor(language: Language, { kind, subject, details }: NewCase): Words {
  const words = WORDING[kind](language, subject, details as never);
  const { reversal } = details as { reversal?: Reversal | null };
  return reversal ? withReversal(language, words, reversal) : words;
}
