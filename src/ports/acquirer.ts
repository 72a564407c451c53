import type { Message } from '../platform/message.ts';
import type { Limit, Outcome, Read, Request, SafeCall } from './call.ts';

/**
 * An acquirer that is not idempotent: the same sale sent twice is two charges. It must be able to find
 * sales by our request id, which is 20 letters and digits.
 */
export interface Acquirer {
  /** One lower-case word. It is stored with each call, and as the subject of cases about the acquirer. */
  id: string;
  /** As people know it. */
  name: string;
  /** Where sales go. `vigia doctor` connects to it, and sends nothing. */
  url: string;
  /** What to check when queries fail, such as the name of a setting. */
  queryAdvice: string;
  limits: { sale: Limit; void: Limit; query: Limit & { perSecond: number } };
  /** Sales in flight at once, in each process. */
  concurrency: number;
  /** The least time between two voids of one sale. */
  voidGap: number;
  /** How long its queries are sure to find a sale. An older one cannot serve as a control. */
  queryMemory: number;

  /** Why it could not take this payment at all. The shop then gets a 400. */
  objections?: (payment: Proposal) => Objection[];
  saleRequest: (charge: Charge, card: Card) => Request;
  /** When in doubt, an outcome is `unknown`. */
  readSale: (outcome: Outcome) => SaleAnswer;
  /** Left out by an acquirer that cannot hold an amount and capture it later. */
  captures?: Captures;
  /** Whether a void can name an amount, and a query shows `voidedCents`. */
  hasPartialVoids?: boolean;
  /** With no amount it gives the whole sale back, and a repeat must not give back more. Amounts add up. */
  voidRequest: (saleId: string, amountCents?: number) => Request;
  readVoid: (outcome: Outcome, isPartial?: boolean) => VoidAnswer;
  /** Whether a request id has any sale. It serves as the control, so it must search as `findSales` does. */
  hasSale: (call: SafeCall, requestId: string) => Promise<Read<boolean>>;
  findSales: (call: SafeCall, requestId: string, known: KnownSales) => Promise<SalesFound>;
  /** Left out by an acquirer that sends none. */
  notifications?: Notifications;
}

/** An authorization is captured once, whole or in part. A query must then show it charged, with `capturedCents`. */
export interface Captures {
  limit: Limit;
  /** The longest that an authorization on such a card can last. */
  authorizationLasts: (brand: string) => number;
  /** With no amount it takes the whole authorization. */
  request: (saleId: string, amountCents?: number) => Request;
  read: (outcome: Outcome) => CaptureAnswer;
}

export interface CaptureAnswer {
  /** `turned-away` is about the merchant, and took nothing. After `final` no capture of this authorization can work. */
  kind: 'done' | 'final' | 'turned-away' | 'never-left' | 'unknown';
  /** Whether the acquirer answered at all, for one that is `unknown`. */
  isAnswered?: boolean;
  words: Message;
}

/** An acquirer's word that a sale has changed. It is only ever a reason to ask. */
export interface Notifications {
  /** Any of them may end the route's path. With none, the route refuses all. */
  secrets: string[];
  /** The sale that a body is about, if it is about one. */
  saleIdOf: (body: unknown) => string | undefined;
  /** Gives null if the acquirer does not know the sale. */
  findSale: (call: SafeCall, saleId: string) => Promise<Read<ShownSale | null>>;
}

export interface Charge {
  requestId: string;
  amountCents: number;
  installments: number;
  customerName: string;
  /** A CPF or a CNPJ, with no punctuation. */
  customerTaxId?: string | null;
  customerEmail?: string | null;
  /** The amount is only held, and is captured later. */
  isManual?: boolean;
}

/** A payment that has not been accepted yet. */
export type Proposal = Pick<Charge, 'customerName' | 'amountCents' | 'installments'> & Pick<Card, 'brand'>;

export interface Objection {
  /** As the shop's request names it. */
  field: string;
  message: string;
}

/** All that is erased once the sale is sent. One of the two tokens is set. A payment token works once. */
export interface Card {
  token?: string | undefined;
  paymentToken?: string | undefined;
  brand: string;
  securityCode?: string | undefined;
  /** Whether this is the first sale on a stored card. */
  usage?: 'first' | 'used' | undefined;
  softDescriptor?: string | undefined;
  /** The result of 3-D Secure. */
  authentication?: Authentication | undefined;
}

export interface Authentication {
  eci: string;
  cavv?: string | undefined;
  xid?: string | undefined;
  version?: string | undefined;
  referenceId?: string | undefined;
  dataOnly?: boolean | undefined;
}

/** What the customer can do about a payment that was declined. */
export const DECLINE_CODES = [
  'try-again',
  'try-later',
  'check-details',
  'use-another-card',
  'merchant-problem',
] as const;

export type DeclineCode = (typeof DECLINE_CODES)[number];

export interface Decline {
  declineCode: DeclineCode;
  /** How long the card must not be tried again, where the acquirer or the card's brand says so. */
  retryIn?: number;
}

/** A sale as the acquirer showed it. Only one that is denied has the fields of a `Decline`. */
export interface ShownSale extends Partial<Decline> {
  id: string;
  /** This and the amount are left out where the answer does not state them. */
  requestId: string | undefined;
  amountCents: number | undefined;
  tid: string | null;
  /** A status that the adapter does not know is `unfinished`. */
  status: 'unfinished' | 'denied' | 'held' | 'charged' | 'voided';
  /** The acquirer means to void it by itself. */
  isCancelling: boolean;
  nsu?: string | undefined;
  authorizationCode?: string | undefined;
  /** What a capture took of `amountCents`, and when. They mean something only for one that is charged or voided. */
  capturedCents?: number | undefined;
  capturedAt?: Date | undefined;
  /** How much of it partial voids have given back, and how much the cardholder has disputed. */
  voidedCents?: number | undefined;
  chargedBackCents?: number | undefined;
  /** The acquirer no longer knows it. Only for `mayBeForgotten`, and its status is then `unfinished`. */
  isForgotten?: boolean;
  words: Message;
}

/** `words` are stored and shown, so they must not quote the card or the customer. */
export type SaleAnswer = { words: Message } & (
  | { kind: 'sale'; sale: ShownSale }
  /** `refused` is about this request, and `turned-away` about the merchant. Neither made a sale. */
  | { kind: 'refused' | 'turned-away' | 'never-left' | 'unknown' }
);

/** An answer to a void proves a refund only where the sale is too old for a query to. */
export interface VoidAnswer {
  kind: 'answered' | 'never-left' | 'unknown';
  /**
   * For one that was answered. After `refused`, `tomorrow` and `final` nothing was given back, and it may be tried
   * again soon, after midnight, or never. Leave it out when in doubt.
   */
  result?: 'done' | 'refused' | 'tomorrow' | 'final' | undefined;
  words: Message;
}

/** The ids of the sales seen before. An adapter may use them to save calls. */
export interface KnownSales {
  /** Must be shown, even if a search does not list them yet. */
  undenied: string[];
  /** Voided, and so not needed again. */
  settled: string[];
  /** Needed only beside another sale: the merchant may have voided this one of the two. */
  kept: string[];
  /** Whether to search for sales that are not known yet. */
  seekOthers: boolean;
  /** The sales are older than `queryMemory`, so "not found" for one of them is an answer. */
  mayBeForgotten?: boolean;
}

/** No sales and no failure means "not found". With a `failure`, there may be sales beyond those shown. */
export interface SalesFound {
  sales: ShownSale[];
  failure?: Message;
}
