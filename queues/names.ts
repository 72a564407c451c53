/** Only `spool` holds anything that Postgres does not. */
export const QUEUE_DESCRIPTIONS = {
  spool: 'Webhooks that Postgres could not take, on their way to the inbox',
  normalize: 'Reads batches of inbox rows into observations',
  upsert: 'Merges observations into orders and runs the gate',
  dispatch: 'Sends one order to the ERP',
  'erp-inquire': 'Asks the ERP about an order whose outcome is unknown, and reads delivered ones back',
  pied: 'Reads one order or one page from PIED',
  authorize: "Makes one payment's sale",
  capture: 'Captures one authorized payment',
  'cielo-inquire': 'Asks the acquirer what became of a payment',
  refund: 'Voids one sale',
  schedule: 'Short periodic tasks',
  chores: 'Tasks that may take a while, such as applying a statement',
  notify: 'Sends what waits in the outbox',
};

export type QueueName = keyof typeof QUEUE_DESCRIPTIONS;

export const QUEUE_NAMES = Object.keys(QUEUE_DESCRIPTIONS) as QueueName[];

/** Each role, with the queues that it works. */
export const ROLE_QUEUES = {
  normalize: ['normalize', 'spool'],
  upsert: ['upsert'],
  dispatch: ['dispatch', 'erp-inquire'],
  pied: ['pied'],
  payments: ['authorize', 'capture', 'cielo-inquire', 'refund'],
  scheduler: ['schedule', 'chores', 'notify'],
} as const satisfies Record<string, readonly QueueName[]>;

export type RoleName = keyof typeof ROLE_QUEUES;
