import type { Voice } from '../core/messages.ts';
import type { CaseKind, NewCase } from './kinds.ts';
import { intakeWording } from './wording/intake.ts';
import { orderWording } from './wording/orders.ts';
import { paymentWording } from './wording/payments.ts';
import { statementWording } from './wording/statements.ts';
import { watchdogWording } from './wording/watchdog.ts';
import type { Wording, Words } from './wording/wording.ts';

const WORDING: Wording<CaseKind> = {
  ...orderWording,
  ...intakeWording,
  ...watchdogWording,
  ...paymentWording,
  ...statementWording,
};

export function wordsFor(voice: Voice, { kind, subject, details }: NewCase): Words {
  return WORDING[kind](voice, subject, details as never);
}
