import { noCall } from '../calls/call.ts';
import { type CallImage, imageOfCall, putBackCall } from '../calls/image.ts';
import { NO_CAPTURE } from './captures/authorization.ts';
import { NO_DETAILS } from './erased.ts';
import { isManual, type Payment, type Refund, type StoredCard, type StoredPayment } from './payment.ts';

// What the journal keeps of a payment, and how that is put back. These rules are pure.

const LEFT_OUT = [
  ...(Object.keys(NO_DETAILS) as (keyof typeof NO_DETAILS)[]),
  'card',
  'erasedAt',
  'traceparent',
  'seq',
  'revision',
  'journalNumber',
  'hasRival',
  'steps',
  'incidents',
] as const;

export interface PaymentImage
  extends Omit<Payment, (typeof LEFT_OUT)[number] | 'call' | 'captureCall' | 'refunds'> {
  call: CallImage;
  /** Only for a payment with a later capture. */
  captureCall?: CallImage;
  refunds: (Omit<Refund, 'reason' | 'call'> & { call: CallImage })[];
}

export function imageOf({ captureCall, ...payment }: Payment): PaymentImage {
  const kept = Object.entries(payment).filter(([field]) => !(LEFT_OUT as readonly string[]).includes(field));
  return {
    ...(Object.fromEntries(kept) as typeof payment),
    call: imageOfCall(payment.call),
    ...(isManual(payment) && { captureCall: imageOfCall(captureCall) }),
    refunds: payment.refunds.map(({ reason: _reason, call, ...refund }) => ({
      ...refund,
      call: imageOfCall(call),
    })),
  };
}

// A pending payment must have a card. One that is put back with none is declined before any work goes on.
const NO_CARD: StoredCard = { brand: '' };

export function hasLostCard({ card }: StoredPayment): boolean {
  return card?.brand === NO_CARD.brand;
}

/** For a payment that the database lacks, as it was before its first entry. */
export function blankPayment(image: PaymentImage): Payment {
  return {
    ...NO_CAPTURE,
    ...image,
    ...NO_DETAILS,
    customerName: '—',
    card: null,
    erasedAt: null,
    traceparent: null,
    seq: 0,
    revision: 0,
    journalNumber: 0,
    reserved: null,
    openCase: null,
    call: noCall('sale', image.id),
    captureCall: noCall('capture', image.id),
    sales: [],
    refunds: [],
    steps: [],
    incidents: [],
  };
}

/** What the image lacks stays as the database has it. */
export function putBackPayment(stored: Payment, image: PaymentImage): Payment {
  const refunds = image.refunds.map((refund, index) => {
    const { reason = null, call = noCall('void', stored.id, refund.number) } = stored.refunds[index] ?? {};
    return { ...refund, reason, call: putBackCall(call, refund.call) };
  });
  const card = image.state === 'pending' ? (stored.card ?? NO_CARD) : null;
  const captureCall = image.captureCall
    ? putBackCall(stored.captureCall, image.captureCall)
    : stored.captureCall;
  return { ...stored, ...image, card, refunds, call: putBackCall(stored.call, image.call), captureCall };
}
