// What the package exports as `vigia/connector`. These names are public, and docs/orders/erp.md explains them.

import type { Address, Content, Item, Party } from './observation.ts';

export type { Address, Item, Party };

export interface Request {
  method: string;
  url: string;
  /** With a body and no `content-type`, the body goes as JSON. */
  headers?: Record<string, string>;
  body?: string;
}

export interface Answer {
  status: number;
  /** Names are in lower case. A header that came several times, as `set-cookie` may, is joined with ", ". */
  headers: Record<string, string>;
  text: string;
}

/** The body of docs/orders/erp.md, and PIED's own fields beside it. */
export interface Order extends Omit<Content, 'name' | 'removed' | 'adjustmentCents'> {
  code: string;
  /** An ISO time. */
  createdAt: string | null;
  /** The newest full order as PIED gave it, or null where none is kept. */
  pied: Record<string, unknown> | null;
}

export interface Tools {
  env: Record<string, string | undefined>;
  /** A call that is safe to repeat, inside the ERP's rate limit and timeout. Throws when there is no answer. */
  call: (request: Request) => Promise<Answer>;
  /** Shared by every process and command, kept across restarts, and masked like any secret. */
  store: { get(key: string): Promise<string | undefined>; set(key: string, value: string): Promise<void> };
  /** Runs `work` in one process at a time, across the fleet. */
  lock<T>(this: void, name: string, work: () => Promise<T>): Promise<T>;
}

export type Prepared<Words = string> = { request: Request } | { rejected: Words };

export interface InsertResult<Words = string> {
  /** `rejected` and `turned-away` promise that nothing was inserted. When in doubt, say `unknown`. */
  kind: 'inserted' | 'already-there' | 'rejected' | 'turned-away' | 'unknown';
  /** The ERP's own id for the order. */
  erpId?: string;
  /** For the operator: what the ERP said. */
  words?: Words;
  /** With `turned-away`: how long the ERP wants no call at all. A 429, a 425 or a `Retry-After` needs none. */
  waitMs?: number;
}

/** Vigia compares `totalCents` with the order's total. Another total, or `cancelled`, opens `order-differs`. */
export type LookupResult =
  | { kind: 'found'; erpId?: string; copies?: number; totalCents?: number; cancelled?: boolean }
  | { kind: 'not-found' };

/** Knows one ERP's login, bodies and answers. It never makes the insert: Vigia does, once. Only a built-in one gives `Words` that are not text. */
export interface Connector<Words = string> {
  /** Logs in, finds or creates the customer, builds the insert. Throwing means try later. Under `preview` it creates nothing. */
  prepare: (order: Order, options: { preview: boolean }) => Promise<Prepared<Words>>;
  /** Throwing means `unknown`. */
  readInsert: (answer: Answer) => InsertResult<Words>;
  /** Left out where the ERP has none. Throwing means no answer. */
  lookUp?: (code: string) => Promise<LookupResult>;
}

/** A connector module's default export. It throws if a setting that it needs is missing. */
export type ConnectorFactory = (tools: Tools) => Connector;
