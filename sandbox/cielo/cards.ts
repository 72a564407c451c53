import { type Fault, LOST_ANSWER, LOST_REQUEST } from '../faults.ts';

/** What a sale on one of the test cards does. Times are milliseconds. */
export interface CardStory {
  status?: number;
  fault?: Fault;
  /** How long queries do not find it. */
  hiddenFor?: number;
  /** When its status turns to 2. */
  approvedAfter?: number;
  sales?: number;
  answer?: object;
}

/** Any other token is approved. docs/payments.md lists these. */
export const CARDS: Record<string, CardStory> = {
  denied: { status: 3 },
  held: { status: 1 },
  'lost-answer': { fault: LOST_ANSWER },
  'lost-denial': { status: 3, fault: LOST_ANSWER },
  'lost-request': { fault: LOST_REQUEST },
  'late-charge': { fault: LOST_ANSWER, hiddenFor: 12_000 },
  unfinished: { status: 0, approvedAfter: 22_000 },
  'charged-twice': { fault: LOST_ANSWER, sales: 2 },
  'auto-cancel': { answer: { TryAutomaticCancellation: true } },
  invalid: {
    fault: {
      answer: { status: 400, body: [{ Code: 126, Message: 'Credit Card Expiration Date is invalid' }] },
    },
  },
};
