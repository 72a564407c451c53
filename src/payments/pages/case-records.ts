import type { CaseRecords } from '../../cases/pages/cards.tsx';
import { findPayments } from '../queries.ts';
import { PAYMENT_STATE_CASES } from '../state-case.ts';
import { paymentButtons } from './buttons.ts';

export const paymentsOfCases: CaseRecords = async (db, visit, cases) => {
  const own = cases.filter(({ kind }) => kind.name in PAYMENT_STATE_CASES);
  const payments = await findPayments(
    db,
    own.map(({ subject }) => subject),
  );
  return own.flatMap((found) => {
    const payment = payments.find(({ id }) => id === found.subject);
    return payment ? { caseId: found.id, actions: paymentButtons(visit, payment) } : [];
  });
};
