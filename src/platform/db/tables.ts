// Made from the migrations by `npm run docs`. Do not edit.

import type { ColumnType, Generated } from 'kysely';
import type { Message } from '../message.ts';

type StoredMessage = ColumnType<Message, string, string>;

type Json = ColumnType<unknown, string, string>;

export interface Tables {
  breakers: BreakersTable;
  calls: CallsTable;
  cases: CasesTable;
  channels: ChannelsTable;
  connectorLocks: ConnectorLocksTable;
  connectorStore: ConnectorStoreTable;
  coveredDays: CoveredDaysTable;
  databaseIdentity: DatabaseIdentityTable;
  divergences: DivergencesTable;
  erasures: ErasuresTable;
  expectedStatements: ExpectedStatementsTable;
  findings: FindingsTable;
  formSubmissions: FormSubmissionsTable;
  history: HistoryTable;
  inbox: InboxTable;
  journal: JournalTable;
  orderChanges: OrderChangesTable;
  orderParties: OrderPartiesTable;
  orderTerms: OrderTermsTable;
  orders: OrdersTable;
  outbox: OutboxTable;
  outdatedTerms: OutdatedTermsTable;
  paymentDays: PaymentDaysTable;
  paymentTerms: PaymentTermsTable;
  payments: PaymentsTable;
  piedCalls: PiedCallsTable;
  piedLock: PiedLockTable;
  pollItems: PollItemsTable;
  polls: PollsTable;
  processes: ProcessesTable;
  proofChecks: ProofChecksTable;
  proofOrders: ProofOrdersTable;
  refunds: RefundsTable;
  requiredMigrations: RequiredMigrationsTable;
  rewinds: RewindsTable;
  saleNotices: SaleNoticesTable;
  sales: SalesTable;
  scheduledTasks: ScheduledTasksTable;
  sessions: SessionsTable;
  silences: SilencesTable;
  stallSigns: StallSignsTable;
  stateCounts: StateCountsTable;
  statementLines: StatementLinesTable;
  statements: StatementsTable;
  stock: StockTable;
  unsettledMovements: UnsettledMovementsTable;
  uploadChunks: UploadChunksTable;
  uploads: UploadsTable;
  watchdog: WatchdogTable;
  webhookHours: WebhookHoursTable;
}

export interface BreakersTable {
  /** An operator has stopped these calls. */
  held: Generated<boolean>;
  /** Calls in a row that got no answer. */
  unanswered: Generated<number>;
  pausedUntil: Date | null;
  name: string;
  /** Calls go one at a time, as probes. */
  slowed: Generated<boolean>;
  /** When the first of the unanswered calls ended. */
  failingSince: Date | null;
  /** When the last of the unanswered calls ended. */
  failedAt: Date | null;
  /** One of the unanswered calls never left, or asking did not find it. */
  missed: Generated<boolean>;
  /** When asking last showed that one of the unanswered calls had worked. */
  workedAt: Date | null;
  /** Why a person must be told, from the call that showed it until the next answer. */
  trouble: Json | null;
  /** When a call last failed. Unlike failed_at, it outlasts the next answer. */
  lastFailureAt: Date | null;
  /** When a failure last called for a case. It too outlasts the next answer. */
  lastTroubleAt: Date | null;
}

export interface CallsTable {
  /** The code of the order, or the id of the payment. */
  subject: string;
  kind: 'insert' | 'sale' | 'capture' | 'void';
  /** For a void, the number of its refund. Otherwise 0. */
  part: Generated<number>;
  /** Counts the calls of one subject, kind and part, from 1. */
  number: Generated<number>;
  /** While due, this call waits to be made, or another in its place if it was made already. That one replaces it. */
  state: 'due' | 'out' | 'asking' | 'closed' | 'replaced';
  /** When to make the call, when its lease ends, or when to ask next. Null while it waits for something else. */
  dueAt: Date | null;
  /** Tries in a row that came to nothing before any call left. */
  tries: Generated<number>;
  /** Calls in a row that got no clear answer and were then proven absent. */
  rounds: Generated<number>;
  /** Given when it is claimed. It is the request id of an insert. */
  id: string | null;
  /** The ERP or the acquirer that it went to. */
  system: string | null;
  sentAt: Date | null;
  /** By when it had surely ended. The waits of its inquiry count from here. */
  endedAt: Date | null;
  outcome:
    | 'unknown'
    | 'never-left'
    | 'turned-away'
    | 'inserted'
    | 'already-there'
    | 'rejected'
    | 'sale'
    | 'refused'
    | 'done'
    | 'tomorrow'
    | 'final'
    | null;
  /** What came back. It may quote the other system. */
  answer: StoredMessage | null;
  /** Its breaker has taken in its outcome. */
  isCounted: Generated<boolean>;
  questions: Generated<number>;
  /** Questions that were answered "not found". */
  misses: Generated<number>;
  /** Whether the other system has shown its effect, or it was proven to have had none. */
  verdict: 'found' | 'absent' | null;
  verdictAt: Date | null;
  /** Of a sale: it is asked about until then, in case a charge turns up. */
  watchUntil: Date | null;
  /** Of a sale: until then, questions also ask whether the kept charge was reversed. */
  recheckUntil: Date | null;
  /** Of a void: only a question put from then on can make another due. */
  repeatAt: Date | null;
  /** It may have been made, and acted on, in a time of which there is no record. */
  isUnrecorded: Generated<boolean>;
}

export interface CasesTable {
  id: Generated<number>;
  kind: string;
  subject: string;
  status: Generated<'open' | 'closed'>;
  details: Json;
  openedAt: Date;
  closedAt: Date | null;
  closedBy: string | null;
  closeReason: string | null;
  /** From when its monitor has seen no trouble. The case closes once that has lasted. */
  calmSince: Date | null;
  /** When it last alerted again for being still open. */
  remindedAt: Date | null;
}

export interface ChannelsTable {
  name: string;
  pausedUntil: Date;
}

export interface ConnectorLocksTable {
  name: string;
  holder: string;
  heldUntil: Date;
}

export interface ConnectorStoreTable {
  key: string;
  version: number;
  value: string;
}

export interface CoveredDaysTable {
  day: string;
  coveredAt: Date;
}

export interface DatabaseIdentityTable {
  singleton: Generated<boolean>;
  /** What read_identity() last gave. A restore or a promotion changes one of them. */
  parts: Json;
  /** When a process last found no sign. In a copy, that is when the copy is from. */
  seenAt: Generated<Date>;
  /** The place in Redis up to which this database has all that the journal says. */
  journalPlace: Generated<string>;
}

export interface DivergencesTable {
  id: Generated<number>;
  kind:
    | 'charged-not-confirmed'
    | 'duplicate-charge'
    | 'confirmed-not-charged'
    | 'amount-mismatch'
    | 'reversed-at-acquirer'
    | 'unknown-request'
    | 'other-tid'
    | 'refund-not-in-statement';
  requestId: string;
  paymentId: string | null;
  /** Tells divergences of one kind apart. For a duplicate, how many sales. For a refund or a reversal, which one. */
  sales: number;
  amountCents: number;
  foundAt: Date;
  tid: string | null;
  /** What the proof last found it to come to. */
  cents: number | null;
  /** When that last changed. Only a case opened since then explains it. */
  changedAt: Date | null;
}

export interface ErasuresTable {
  id: string;
  at: Date;
  operator: string;
  orders: string[];
  payments: string[];
  events: number;
}

export interface ExpectedStatementsTable {
  /** The day on which a file is due. It holds the sales of the day before. */
  day: string;
  arrived: Generated<boolean>;
  attempts: Generated<number>;
  lastError: StoredMessage | null;
}

export interface FindingsTable {
  uploadId: string;
  number: number;
  kind: string;
  requestId: string | null;
  paymentId: string | null;
  tid: string | null;
  amountCents: number;
  sales: number;
  detail: string | null;
  isDone: Generated<boolean>;
}

export interface FormSubmissionsTable {
  key: string;
  pressedAt: Date;
  /** What came of it. Null while it is under way. */
  notice: Json | null;
  /** One for each request that was sent on to a page. The page uses it up to show the notice. */
  tickets: string[];
}

export interface HistoryTable {
  id: Generated<number>;
  entity: string;
  subject: string;
  at: Date;
  fromState: string | null;
  toState: string;
  cause: string;
  /** The reason that an operator gave, or text that is shown as it is. */
  detail: string | null;
  /** The rows that name one are the audit. */
  operator: string | null;
  requestId: string | null;
  message: StoredMessage | null;
}

export interface InboxTable {
  id: string;
  source: 'webhook' | 'fetch' | 'poll' | 'backfill';
  /** When the webhook arrived, or when the request to PIED began. */
  receivedAt: Date;
  body: Buffer;
  state: Generated<'pending' | 'done' | 'unreadable'>;
  /** The order that it was merged into. An event that is done and has none keeps no body. */
  orderCode: string | null;
  problem: StoredMessage | null;
  /** For an unreadable event: an earlier one about the same order, whose case stands for both. */
  firstEventId: string | null;
  /** The W3C trace context of its request, if it had one. */
  traceparent: string | null;
}

export interface JournalTable {
  id: string;
  seq: Generated<number>;
  /** The kind of the entry, a space, and its subject. */
  about: string;
  /** Null once it has been seen in Redis. */
  entry: string | null;
}

export interface OrderChangesTable {
  id: string;
  code: string;
  before: Json;
  after: Json;
  /** What its case shows of this change and the earlier ones. Null means that it is worked out when read. */
  brief: Json | null;
}

export interface OrderPartiesTable {
  code: string;
  role: 'customer' | 'installer';
  name: string | null;
  taxId: string | null;
  /** In lower case. */
  email: string | null;
}

export interface OrderTermsTable {
  seq: number;
  terms: string;
}

export interface OrdersTable {
  code: string;
  seq: Generated<number>;
  state: Generated<
    'captured' | 'queued' | 'sending' | 'ambiguous' | 'escalated' | 'rejected' | 'delivered' | 'dismissed'
  >;
  firstSeenAt: Date;
  /** All that PIED has shown. Null for an order marked as entered before PIED showed it. */
  facts: Json | null;
  paid: Generated<boolean>;
  totalCents: number | null;
  orderCreatedAt: Date | null;
  enqueuedByOperator: Generated<boolean>;
  /** When the gate let the order through. */
  dueSince: Date | null;
  fetchAt: Date | null;
  fetchAttempts: Generated<number>;
  /** When to tell a person, if the order has not moved on by then. */
  reviewAt: Date | null;
  /** The kind of case that the present state has opened. */
  openCase: string | null;
  sentBody: string | null;
  /** The order as the ERP got it, to which later changes are compared. */
  baseline: Json | null;
  deliveredAt: Date | null;
  deliveredBy: 'insert' | 'lookup' | 'operator' | null;
  /** The state that undoing the mark of an operator goes back to. */
  markedFrom: string | null;
  /** When a poll, and no webhook before it, showed the order paid. */
  recoveredAt: Date | null;
  /** Set while the order is paid, and neither delivered nor dismissed. */
  unsent: 'recent' | 'backlog' | 'missing' | null;
  /** Counts every write. A write applies only to the revision that was read. */
  revision: Generated<number>;
  /** Counts the changes that matter to an operator. An action names the one that it saw. */
  version: Generated<number>;
  /** The id that the ERP gave the order. */
  erpId: string | null;
  /** When a person was told that the lookup does not show the delivered order. */
  missingSince: Date | null;
  /** How often an operator has sent it again after a delivery. */
  resends: Generated<number>;
  /** An operator enqueued it while it was known to be thin. */
  sendIncomplete: Generated<boolean>;
  /** When its personal data was erased. It takes none from PIED again. */
  erasedAt: Date | null;
  /** Of an escalated order: the sale with another total, or the cancelled one, that the ERP holds under its code. */
  erpDifference: Json | null;
  /** A total that its items do not explain, and that an operator said to send. */
  acceptedTotalCents: number | null;
  /** The total at its last delivery, which the read-back expects whatever PIED has said since. */
  deliveredTotalCents: number | null;
  /** Of an erased order, the party whose details stay: former if only an earlier party may be left, and null if nobody is. */
  keptParty: 'customer' | 'installer' | 'former' | null;
  /** Why the last try to fetch, look up or prepare it failed. The next insert clears it. */
  problem: StoredMessage | null;
  /** Counts its entries in the journal. An entry with no higher number is not put back. */
  journalNumber: Generated<number>;
  /** For one that was put back, until PIED shows it again: whether it was then paid, and removed. */
  lastShown: Json | null;
  /** When PIED first showed it paid. The proof counts it on that day. */
  paidAt: Date | null;
  /** The delivery that a resend or a mark set aside, and that may yet stand. */
  earlierDelivery: Json | null;
  /** The trace that its work joins: that of its last webhook before the call. */
  traceparent: string | null;
  /** For an order with many items: its facts with the items summed up, for lists. Null means that lists read the facts. */
  outline: Json | null;
}

export interface OutboxTable {
  id: Generated<number>;
  channel: string;
  topic: string;
  payload: Json;
  createdAt: Date;
  dueAt: Date | null;
  attempts: Generated<number>;
  sentAt: Date | null;
  lastError: StoredMessage | null;
}

export interface OutdatedTermsTable {
  lastSeq: number;
}

export interface PaymentDaysTable {
  day: string;
  /** Counts what may have changed the day. The sums hold only if summed_changes is the same. */
  changes: Generated<number>;
  dueAt: Date | null;
  summedChanges: Generated<number>;
  sums: Json | null;
  /** The time zone in which the day had ended when it was summed. Null if it had not. */
  finalIn: string | null;
}

export interface PaymentTermsTable {
  seq: number;
  terms: string;
}

export interface PaymentsTable {
  id: string;
  seq: Generated<number>;
  idempotencyKey: string;
  contentHash: string;
  purchaseId: string;
  /** One for life: the only call that is ever repeated under it is one that never left. */
  requestId: string;
  amountCents: number;
  installments: number;
  customerName: string;
  items: Json;
  /** The items whose stock is tracked, for as long as they are reserved. */
  reserved: Json | null;
  card: Json | null;
  state:
    | 'pending'
    | 'authorizing'
    | 'ambiguous'
    | 'escalated'
    | 'authorized'
    | 'capturing'
    | 'confirmed'
    | 'declined'
    | 'cancelled'
    | 'refunding'
    | 'refunded';
  reason: string | null;
  acceptedAt: Date;
  resolveBy: Date;
  /** When time alone next changes something: the warning, the deadline, the term of a refund. */
  reviewAt: Date | null;
  /** The kind of case that the present state has opened. */
  openCase: string | null;
  /** The acquirer has said that it will void the sale by itself. */
  neverConfirm: Generated<boolean>;
  ambiguousAt: Date | null;
  /** What ended its time as ambiguous. */
  settledBy: 'inquiry' | 'operator' | 'deadline' | null;
  confirmedAt: Date | null;
  refundingAt: Date | null;
  /** When a statement showed a charge that no query has shown yet. */
  revealedAt: Date | null;
  /** Counts every write, to its sales and refunds too. A write applies only to the revision that was read. */
  revision: Generated<number>;
  /** Counts the changes that matter to an operator. An action names the one that it saw. */
  version: Generated<number>;
  customerTaxId: string | null;
  customerEmail: string | null;
  metadata: Json | null;
  /** What the acquirer said of trying again. */
  declineCode: string | null;
  /** Charges that a statement shows, and no query does. */
  fileCharges: Json | null;
  /** When its personal data was erased. */
  erasedAt: Date | null;
  /** When the card may be tried again, if its denial named a wait. */
  retryAfter: Date | null;
  /** Counts its entries in the journal. An entry with no higher number is not put back. */
  journalNumber: Generated<number>;
  /** Until when its capture may be asked for. Null for a payment whose sale is captured at once. */
  captureBy: Date | null;
  /** How much its capture was asked to take. */
  captureCents: number | null;
  /** The Idempotency-Key of that request. */
  captureKey: string | null;
  /** When that request came. */
  capturingAt: Date | null;
  /** Of one with a later capture: when its card was charged. */
  capturedAt: Date | null;
  /** The trace that its work joins: that of the request which made it. */
  traceparent: string | null;
}

export interface PiedCallsTable {
  id: Generated<number>;
  purpose: 'fetch' | 'poll' | 'backfill';
  at: Date;
  costMs: number;
  pausedUntil: Date | null;
}

export interface PiedLockTable {
  singleton: Generated<boolean>;
  turn: Generated<number>;
  /** Set while a call to PIED is out: when to give up on its worker. */
  takenUntil: Date | null;
}

export interface PollItemsTable {
  pollId: number;
  key: string;
  changedAt: Date | null;
  fingerprint: string | null;
  /** Set where only a difference from the poll before shows the change, which then lies between this and changed_by. */
  changedAfter: Date | null;
  changedBy: Date | null;
}

export interface PollsTable {
  id: Generated<number>;
  purpose: 'poll' | 'backfill';
  reason: string;
  inSilence: boolean;
  /** The poll reads the orders changed since then. */
  since: Date;
  startedAt: Date;
  finishedAt: Date | null;
  /** When to read the next page, or to give up on its reader. */
  dueAt: Date | null;
  page: Generated<number>;
  pass: Generated<number>;
  total: number | null;
  seen: Generated<number>;
  /** Orders listed that the date filter should have left out. */
  stale: Generated<number>;
  calls: Generated<number>;
  costMs: Generated<number>;
  failures: Generated<number>;
  /** Whether the date filter has a day of margin. A narrow one is proven, or else widened. */
  filter: Generated<'wide' | 'narrow' | 'proven' | 'widened'>;
  lastError: StoredMessage | null;
}

export interface ProcessesTable {
  id: string;
  roles: string[];
  release: string;
  host: string;
  startedAt: Generated<Date>;
  seenAt: Date;
  stopped: Generated<boolean>;
  lastJobAt: Date | null;
  /** How far its wall clock is ahead of that of Postgres. */
  clockSkewMs: number;
  droppedLogLines: number;
  /** Why it cannot write to Redis. */
  redisProblem: StoredMessage | null;
}

export interface ProofChecksTable {
  id: Generated<number>;
  firstDay: string;
  lastDay: string;
  /** Null for the morning check. */
  operator: string | null;
  /** An export from the ERP, by code, which takes the place of its lookup. It goes when the check ends. */
  erpList: Json | null;
  startedAt: Date;
  dueAt: Date | null;
  finishedAt: Date | null;
  stage: Generated<'listing' | 'comparing'>;
  pollId: number | null;
  /** The orders that PIED should have listed, and did not. Null if there was no complete listing. */
  unlisted: string[] | null;
  /** The orders up to this code are compared. */
  afterCode: Generated<string>;
  /** Lookups in a row that got no usable answer. */
  failures: Generated<number>;
  piedProblem: StoredMessage | null;
  erpProblem: StoredMessage | null;
  isErpGivenUp: Generated<boolean>;
}

export interface ProofOrdersTable {
  code: string;
  checkedAt: Date;
  isFromList: boolean;
  place: 'inErp' | 'dismissed' | 'waiting' | 'differing' | 'backlog';
  kind: 'missing' | 'duplicate' | 'total' | 'cancelled' | 'not-sent' | 'no-longer-paid' | null;
  lacks: 'delivery' | 'erp-lookup' | 'erp-totals' | 'erp-answer' | null;
  piedCents: number | null;
  erpCents: number | null;
  copies: number | null;
  caseId: number | null;
  /** The difference that its case is about. The same one opens no other case. */
  caseFacts: string | null;
}

export interface RefundsTable {
  paymentId: string;
  /** Counts the refunds of one payment, from 1. */
  number: number;
  saleId: string;
  amountCents: number;
  cause:
    | 'late-charge'
    | 'second-sale'
    | 'not-captured'
    | 'acquirer-cancelling'
    | 'wrong-amount'
    | 'operator'
    | 'shop'
    | 'acquirer';
  /** When the charge was found to need a refund. */
  foundAt: Date;
  refundBy: Date;
  /** When that was shown. */
  refundedAt: Date | null;
  /** Its void names an amount, so a repeat would give back more. */
  isPartial: Generated<boolean>;
  /** The Idempotency-Key of its request. */
  key: string | null;
  /** The amount in that request. Null means all that was left. */
  askedCents: number | null;
  reason: string | null;
  /** Why it waits for a person. No void is sent meanwhile. */
  help: 'refused' | 'unproven' | 'may-repeat' | 'disputed' | null;
  /** What showed that the money went back. */
  proof: 'query' | 'answer' | 'statement' | 'operator' | null;
  /** When an operator gave it up. */
  droppedAt: Date | null;
}

export interface RequiredMigrationsTable {
  name: string;
}

export interface RewindsTable {
  id: Generated<number>;
  signs: string[];
  declaredBy: string | null;
  copyFrom: Date | null;
  noticedAt: Date;
  /** When a poll that began after the noticing ended. Set once all that it read is merged. */
  polledAt: Date | null;
  /** The journal had all of the gap. */
  isCovered: Generated<boolean>;
}

export interface SaleNoticesTable {
  saleId: string;
  receivedAt: Date;
  dueAt: Date;
  attempts: Generated<number>;
}

export interface SalesTable {
  paymentId: string;
  /** The id that the acquirer gave it. */
  id: string;
  tid: string | null;
  /** What it holds, or what it charged. A partial capture lowers it. */
  amountCents: number;
  status: 'unfinished' | 'denied' | 'held' | 'charged' | 'voided';
  wasCharged: boolean;
  /** The one sale that pays for the purchase, or that will once it is captured. */
  kept: boolean;
  nsu: string | null;
  authorizationCode: string | null;
  /** The most that the acquirer has shown given back while the sale stood. */
  voidedCents: Generated<number>;
  chargedBackCents: Generated<number>;
  /** Chargebacks that a statement has shown undone. A query may go on listing them. */
  undisputedCents: Generated<number>;
  /** When Vigia first learned of a chargeback. */
  chargedBackAt: Date | null;
}

export interface ScheduledTasksTable {
  name: string;
  dueAt: Date | null;
  /** Why its last run left work undone. */
  problem: StoredMessage | null;
}

export interface SessionsTable {
  tokenHash: string;
  operator: string;
  /** An HMAC, keyed by the token, of the password or the issuer that let the operator in. */
  seal: string;
  startedAt: Date;
  /** The last request that a person made. A page that refreshes itself does not count. */
  usedAt: Date;
}

export interface SilencesTable {
  since: Date;
  noticedAt: Date;
  endedAt: Date | null;
  closed: Generated<boolean>;
  /** Other webhooks still came, and those about orders did not. */
  onlyOrders: Generated<boolean>;
}

export interface StallSignsTable {
  key: string;
  lastedMs: number;
  seenAt: Date;
}

export interface StateCountsTable {
  entity: string;
  state: string;
  unsent: string | null;
  count: number;
}

export interface StatementLinesTable {
  requestId: string;
  type: 'charge' | 'refund' | 'chargeback';
  /** Empty where the file gives none. */
  tid: string;
  /** Null for the charge of a known payment, which belongs to the day of that payment. */
  day: string | null;
  /** Below zero for a reversal that is undone. Null where no file has given an amount to go by. */
  cents: number | null;
  /** What the acquirer keeps. Below zero where it gives some back. */
  feeCents: number | null;
  isFromExport: Generated<boolean>;
}

export interface StatementsTable {
  id: Generated<number>;
  sha256: string;
  name: string;
  format: string;
  appliedAt: Date;
  /** Null for the daily fetch. */
  appliedBy: string | null;
  covers: string[];
  sales: number;
  matched: number;
  foreignSales: number;
  divergences: number;
  /** Null for a file whose amounts were not kept. It proves nothing until it is given again. */
  totals: Json | null;
}

export interface StockTable {
  sku: string;
  onHand: number;
  reserved: Generated<number>;
}

export interface UnsettledMovementsTable {
  id: Generated<number>;
  day: string;
  type: 'charge' | 'refund' | 'chargeback';
  requestId: string;
  paymentId: string | null;
  recordedCents: number;
  listedCents: number;
  /** With request_id and sales it names a divergence. Null for a reversal that is awaited. */
  kind: string | null;
  sales: number | null;
  cents: number | null;
}

export interface UploadChunksTable {
  uploadId: string;
  number: number;
  bytes: Buffer;
}

export interface UploadsTable {
  id: string;
  name: string;
  /** Null for the daily fetch. */
  operator: string | null;
  isTrial: boolean;
  /** Nothing has changed until it is applying. From then on it is finished, whoever dies. */
  state: 'receiving' | 'waiting' | 'applying' | 'done' | 'failed';
  receivedAt: Date;
  attempts: Generated<number>;
  /** The file that it applied, or that it repeats. */
  statementId: number | null;
  result: Json | null;
  problem: Json | null;
}

export interface WatchdogTable {
  singleton: Generated<boolean>;
  watchingSince: Date;
  lastRunAt: Date;
}

export interface WebhookHoursTable {
  hour: Date;
  count: number;
}
