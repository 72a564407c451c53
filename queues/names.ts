/** A webhook body that waits in Redis because Postgres did not take it. */
export interface SpooledEvent {
  id: string;
  receivedAt: string;
  base64: string;
}

/** What normalize read from one inbox row. The observation's shape belongs to the orders feature. */
export interface Reading<Observation = unknown> {
  eventId: string;
  observation: Observation | null;
}

export type Tick = 'sweep' | 'poll' | 'watchdog' | 'deadline';

export const CHORES = ['digest', 'retention', 'statement'] as const;
export type Chore = (typeof CHORES)[number];

/** Each queue and its payload. Only `spool` holds anything that Postgres does not. */
export interface Payloads {
  spool: { events: SpooledEvent[] };
  normalize: { eventIds: string[] };
  /** An order too large for Redis is named by its event, which upsert reads for itself. */
  upsert: { readings: Reading[]; largeEventIds?: string[] };
  dispatch: { code: string };
  'erp-inquire': { code: string };
  pied: { code: string } | { pollId: number };
  authorize: { id: string };
  'cielo-inquire': { id: string } | { noticeOf: string } | { forgottenId: string };
  refund: { id: string; saleId: string };
  schedule: { tick: Tick };
  chores: { chore: Chore } | { uploadId: string };
  notify: { channel: string };
}

export type QueueName = keyof Payloads;

export const QUEUE_DESCRIPTIONS: Record<QueueName, string> = {
  spool: 'Webhooks that Postgres could not take, on their way to the inbox',
  normalize: 'Reads batches of inbox rows into observations',
  upsert: 'Merges observations into orders and runs the gate',
  dispatch: 'Sends one order to the ERP',
  'erp-inquire': 'Asks the ERP about an order whose outcome is unknown, and reads delivered ones back',
  pied: 'Reads one order or one page from PIED',
  authorize: "Makes one payment's sale",
  'cielo-inquire': 'Asks the acquirer what became of a payment',
  refund: 'Voids one sale',
  schedule: 'Short periodic tasks',
  chores: 'Tasks that may take a while, such as applying a statement',
  notify: 'Sends what waits in the outbox',
};

export const QUEUE_NAMES = Object.keys(QUEUE_DESCRIPTIONS) as QueueName[];

/** Each role, with the queues that it works. */
export const ROLE_QUEUES = {
  normalize: ['normalize', 'spool'],
  upsert: ['upsert'],
  dispatch: ['dispatch', 'erp-inquire'],
  pied: ['pied'],
  payments: ['authorize', 'cielo-inquire', 'refund'],
  scheduler: ['schedule', 'chores', 'notify'],
} as const satisfies Record<string, readonly QueueName[]>;

export type RoleName = keyof typeof ROLE_QUEUES;
