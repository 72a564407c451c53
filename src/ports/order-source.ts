import type { Message } from '../platform/message.ts';
import type { SafeCall } from './call.ts';
import type { Observation, Party, Source } from './observation.ts';

/** The sales platform on which orders are made and paid. */
export interface OrderSource {
  /** Never throws: bytes that it cannot read are `unreadable`. */
  readEvent: (event: RawEvent) => EventReading;
  /** The order in an event that `readEvent` could read, with the source's own fields. */
  originalOf: (event: RawEvent) => Record<string, unknown>;
  /** Whose orders or budgets any event holds, as far as that can be told of one that is malformed or cut short. */
  skimEvent: (event: RawEvent) => Skimmed;
  /** Left out where Vigia has no token. Orders then come by webhook alone. */
  api?: OrderApi;
}

/** A webhook's body, or one order of a listing, as the inbox keeps it. */
export interface RawEvent {
  id: string;
  source: Source;
  receivedAt: Date;
  body: Buffer;
  /** The trace of a webhook's request, if it has one. */
  traceparent?: string | null | undefined;
}

export type EventReading =
  | { kind: 'order'; observation: Observation }
  | { kind: 'sign-of-life' }
  | { kind: 'unreadable'; problem: Message; code?: string };

export interface Skimmed {
  codes: string[];
  /** Each with the name and the value of the source's own field that gives it. */
  parties: { party: Party; field: string; original: unknown }[];
}

export interface OrderApi {
  timeout: number;
  /** The most orders that a page holds. */
  pageSize: number;
  /** How much older than `changedSince` a listed order can be. Past that, the filter was ignored. */
  filterSlack: number;
  list: (call: SafeCall, query: ListQuery) => Promise<Listing>;
}

export interface ListQuery {
  /** Counts from 1. */
  page: number;
  limit?: number;
  /** The source may ignore a filter, and list other orders too. A narrow one lists fewer, and may miss some. */
  filter: { code: string } | { changedSince: Date; isNarrow?: boolean };
}

export type Listing =
  | { kind: 'page'; orders: ListedOrder[]; total: number }
  | { kind: 'throttled'; reason: Message; waitMs: number | undefined }
  | { kind: 'failed'; reason: Message };

/** One order of a page, unread but for its code and times, so that a malformed one spoils no other. */
export interface ListedOrder {
  code: string | undefined;
  /** By the source's own clock, and only from times that name their zone. */
  lastUpdate: Date | null;
  /** The later of its creation and its last update. */
  changedAt: Date | null;
  /** The latest that its last update can be, if a time that names no zone is business time. */
  presumedUpdate: Date | null;
  /** Differs between two listings only if the order changed in a way that a webhook tells of. */
  fingerprint: string;
  body: Buffer;
}
