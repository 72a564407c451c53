import { z } from 'zod';
import type { CaseRecords } from '../../cases/pages/cards.tsx';
import type { Button } from '../../ui/actions.tsx';
import { buttonsOf } from '../../ui/standing.tsx';
import type { PaymentDetails } from '../cases/shared.ts';
import { type StoredPayment, withNoSteps } from '../payment.ts';
import { findPayments } from '../queries.ts';
import { type PaymentStanding, standingOf } from '../standing.ts';
import { caseOf } from '../state-case.ts';

export function paymentButtons(standing: PaymentStanding, { id, version }: StoredPayment): Button[] {
  return buttonsOf(standing, { page: `/payments/${id}`, version, role: 'payments' });
}

/** Every case about a payment shows its standing. The one that follows from its state also has its buttons. */
export const paymentsOfCases: CaseRecords = async (db, visit, cases) => {
  const own = cases.filter(
    ({ kind, subject }) => kind.audience === 'payments' && z.guid().safeParse(subject).success,
  );
  const payments = await findPayments(
    db,
    own.map(({ subject }) => subject),
  );
  return own.flatMap(({ id: caseId, kind, subject, details }) => {
    const payment = payments.find(({ id }) => id === subject);
    if (!payment) return [];
    const standing = standingOf(visit, payment);
    if (payment.openCase !== kind.name) return { caseId, standing };
    // The case stays open while one refund ends and the next, of another amount, takes its place.
    const current = caseOf(withNoSteps(payment), payment.openCase, visit).details;
    const { answer } = details as PaymentDetails;
    return { caseId, standing, actions: paymentButtons(standing, payment), details: { ...current, answer } };
  });
};
