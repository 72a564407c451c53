import { CALL } from '../../calls/messages.ts';
import type { StoredCase } from '../../cases/kind.ts';
import { EXAMPLE_TIME } from '../../cases/kind.ts';
import type { Database } from '../../platform/db/database.ts';
import type { Language } from '../../platform/language.ts';
import type { Message } from '../../platform/message.ts';

export interface Purchase {
  purchaseId: string;
  requestId: string;
  amountCents: number;
}

export interface PaymentDetails extends Purchase {
  deadline: string;
  /** The refund that the case is about. `answer` is read from its voids. */
  refundNumber?: number;
  answer?: Message | null;
  /** It may have been confirmed in the gap of a rewind. */
  inDoubt?: boolean;
  /** Its capture has been asked for. */
  isCapturing?: boolean;
  /** Its sale was only to hold the amount. */
  isManual?: boolean;
  /** Why its refund waits for a person. */
  help?: 'refused' | 'unproven' | 'may-repeat' | 'disputed';
  /** The charge is known only from a statement. */
  onlyInFile?: { tid: string | null };
}

export function whichPurchase(
  { say, money }: Language,
  { purchaseId, requestId, amountCents }: Purchase,
): string {
  return say(
    `${money(amountCents)} for purchase ${purchaseId}, request ${requestId}`,
    `${money(amountCents)} da compra ${purchaseId}, requisição ${requestId}`,
  );
}

export async function answerFromVoids(
  db: Database,
  { subject, details, closedAt, openedAt }: StoredCase<PaymentDetails>,
): Promise<Pick<PaymentDetails, 'answer'>> {
  const last = await db
    .selectFrom('calls')
    .select('answer')
    .where((eb) => eb.and({ subject, kind: 'void' as const, part: details.refundNumber ?? 0 }))
    .where('answer', 'is not', null)
    .$if(closedAt !== null, (voids) => voids.where('sentAt', '<=', openedAt))
    .orderBy('number', 'desc')
    .executeTakeFirst();
  return { answer: last?.answer ?? null };
}

export const EXAMPLE_ID = '00000000-0000-4000-8000-000000000001';

export const EXAMPLE_PURCHASE: Purchase = {
  purchaseId: 'compra-1',
  requestId: 'VG0123456789ABCDEFGH',
  amountCents: 129_900,
};

export const EXAMPLE_PAYMENT: PaymentDetails = {
  ...EXAMPLE_PURCHASE,
  deadline: EXAMPLE_TIME,
  answer: CALL.status({ status: 400 }),
};
