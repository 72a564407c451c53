import type { Message } from '../platform/message.ts';
import type { Limit, Outcome, Request, SafeCall } from './call.ts';
import type { Order } from './connector.ts';

/** The name of every ERP's limit. */
export const ERP_LIMIT = 'erp';

/** An ERP that only inserts: the same order sent twice is two orders. No `words` of its adapter hold a secret. */
export interface Erp {
  /** Which ERP this is: its connector and its host. Each call records it. */
  id: string;
  /** Where inserts go, if that is a setting. `vigia doctor` connects to it, and sends nothing. */
  url: string | undefined;
  /** Shared by all of its calls. */
  limit: Limit;
  /** Whether `prepare` reads an order's `pied`, which costs a query. */
  readsOriginal: boolean;
  /** May log in and create a customer, and inserts no order. Under `preview` it creates nothing. */
  prepare: (call: SafeCall, order: Order, options: { preview: boolean }) => Promise<Preparation>;
  /** When in doubt, an outcome is `unknown`. */
  readInsert: (outcome: Outcome) => Insertion | Promise<Insertion>;
  /** Left out where the ERP has no lookup. */
  lookUp?: (call: SafeCall, code: string) => Promise<Lookup>;
  /** Left out by an adapter that keeps nothing. */
  share?: (shared: Shared) => void;
  /** Lets work that holds a lock end first, so the stores must still be open. */
  close?: () => Promise<void>;
}

/** What all processes share, from which a connector's `store` and `lock` are made. */
export interface Shared {
  get: (key: string) => Promise<string | undefined>;
  set: (key: string, value: string) => Promise<void>;
  /** Gives nothing if the lock stays taken for too long, or is no longer wanted. */
  lock: (name: string, isWanted: () => boolean) => Promise<HeldLock | undefined>;
}

export interface HeldLock {
  /** Gives false if another has taken the lock, as it may while this process is frozen. */
  renew: () => Promise<boolean>;
  /** It never fails. */
  release: () => Promise<void>;
}

export type Preparation =
  | PreparedInsert
  | { kind: 'rejected'; words: Message; by: 'mapping' | 'connector' }
  /** To be tried later. Unless the ERP left a call unanswered, the fault may be this order's own. */
  | { kind: 'failed'; words: Message; isUnanswered: boolean };

export interface PreparedInsert {
  kind: 'ready';
  request: (requestId: string) => Request;
  /** The same with its secrets masked, for a person to read. Its body is stored with the order. */
  shown: Request;
  /** Under `preview`: what looks like a typo in the mapping. */
  doubts: MappingWarning[];
}

/** The mapping reads a field that the order does not have, or gives a field no value. */
export interface MappingWarning {
  kind: 'unknown-field' | 'no-value';
  field: string;
}

/** What an insert came to. `words` are kept for the operator, and may quote the ERP. */
export type Insertion = { words: Message } & (
  | { kind: 'inserted' | 'already-there'; erpId?: string | undefined }
  | { kind: 'rejected' | 'never-left' | 'unknown' }
  /** The ERP did not read the order: a wrong token, or too many calls. `waitMs` is a pause that only its body asks for. */
  | { kind: 'turned-away'; waitMs?: number | undefined }
);

export interface Found {
  kind: 'found';
  erpId?: string | undefined;
  copies?: number | undefined;
  totalCents?: number | undefined;
  cancelled?: boolean | undefined;
}

export type Lookup = Found | { kind: 'not-found' } | { kind: 'no-answer'; words: Message };

/** An export of the ERP's sales. For each order's code it has what a lookup would have found. */
export type ErpList = Record<string, Found>;

/** The headings of an export's columns, for where they are not plain. */
export interface ErpColumns {
  codeColumn?: string | undefined;
  totalColumn?: string | undefined;
}
