import { type Fault, LOST_ANSWER, LOST_REQUEST } from '../faults.ts';

/** What a sale on one of the test cards does. Times are milliseconds. */
export interface CardStory {
  status?: number;
  fault?: Fault;
  /** What befalls its first capture. */
  captureFault?: Fault;
  /** How long queries do not find it. */
  hiddenFor?: number;
  /** When its status turns to 2. */
  approvedAfter?: number;
  /** How long after its sale the cardholder disputes it. */
  disputedAfter?: number;
  /** The return code with which each of its voids is refused. */
  voidCode?: string;
  sales?: number;
  /** Why it was not approved, as its answer and its queries say. */
  codes?: object;
  /** What only its answer says. */
  answer?: object;
}

const VELOCITY_REJECTION = {
  ReturnCode: undefined,
  ReasonCode: 16,
  ProviderReturnCode: 'BP171',
  VelocityAnalysis: { Id: '00000000-0000-4000-8000-000000000171', ResultMessage: 'Reject', Score: 100 },
};

/** The values of `card.token` that have a story. docs/payments/shop.md lists the common ones. */
export const CARDS: Record<string, CardStory> = {
  denied: { status: 3 },
  'no-funds': { status: 3, codes: { ReturnCode: '51' } },
  velocity: { status: 0, codes: VELOCITY_REJECTION },
  held: { status: 1 },
  'lost-answer': { fault: LOST_ANSWER },
  'lost-denial': { status: 3, fault: LOST_ANSWER },
  'lost-request': { fault: LOST_REQUEST },
  'lost-capture': { captureFault: LOST_ANSWER },
  'late-charge': { fault: LOST_ANSWER, hiddenFor: 12_000 },
  unfinished: { status: 0, approvedAfter: 22_000 },
  'charged-twice': { fault: LOST_ANSWER, sales: 2 },
  'auto-cancel': { answer: { TryAutomaticCancellation: true } },
  chargeback: { disputedAfter: 5000 },
  'refund-refused': { voidCode: '40' },
  invalid: {
    fault: {
      answer: { status: 400, body: [{ Code: 126, Message: 'Credit Card Expiration Date is invalid' }] },
    },
  },
};

/** A denial's token may end in its return code and Mastercard's advice code, as `denied-51-25`. An unknown token is approved. */
export function storyOf(token: string, brand: string): CardStory {
  const [, denial, ReturnCode, advice] = /^(denied|lost-denial)-(\w+)(?:-(\d+))?$/.exec(token) ?? [];
  if (!denial) return CARDS[token] ?? {};
  return {
    ...CARDS[denial],
    codes: { ReturnCode, MerchantAdviceCode: brand === 'Master' ? advice : undefined },
  };
}
