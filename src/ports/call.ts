import type { IncomingHttpHeaders } from 'node:http';
import type { Message } from '../platform/message.ts';
import type { Backoff } from '../platform/time.ts';

// An adapter builds requests and reads outcomes. The engine makes the calls, so no adapter can retry one.

export interface Request {
  method: string;
  url: string;
  headers?: Record<string, string | undefined>;
  /** JSON text, unless a `content-type` header says otherwise. */
  body?: string;
  /** Past this an answer counts as none. 256 KiB by default. With 0, its status is enough and its body is not read. */
  maxAnswerBytes?: number;
}

export interface Answer {
  kind: 'answered';
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
  /** Its bytes were not UTF-8, and it declared no other character set. `text` has U+FFFD in their place. */
  isGarbled?: true;
}

/** A reason never holds the URL, which may be a secret. */
export type Outcome = Answer | { kind: 'never-left'; reason: Message } | { kind: 'unknown'; reason: Message };

/** Makes a call that is safe to repeat, inside its system's limit. It throws during a long pause, and once the process is stopping. */
export type SafeCall = (request: Request) => Promise<Outcome>;

/** At most `perSecond` calls reach one outside system in any sliding second, across the fleet. */
export interface Limit {
  name: string;
  /** Unset for a system that states no limit. */
  perSecond?: number;
  timeout: number;
  /** How long a failed call keeps its slot. Above a second, a failing system is called less often. */
  failureCost?: number;
  /** For a call that can be done without: the longest that it waits for a slot. */
  patience?: number;
  /** Set where a 429, a 425 or a `Retry-After` pauses all calls: the waits for when the system names none. */
  pauses?: Backoff;
}

/** What an outside system said, or why it could not be read. */
export type Read<T> = { ok: true; value: T } | { ok: false; problem: Message };

/** Wall-clock milliseconds: unlike a timer, they stay true in a process that was frozen. */
export interface Deadline {
  writeBy: number;
  endBy: number;
}

export interface Http {
  /** Makes one request, follows no redirect, retries nothing, and never rejects. */
  call: (request: Request, deadline: Deadline, onWrite?: () => void) => Promise<Outcome>;
  close: () => Promise<void>;
}

/** Why a message was not taken. `pauseMs` is how long the receiver wants no message at all. */
export interface Refusal {
  reason: Message;
  pauseMs?: number | undefined;
}

/** How one channel sends. */
export interface Pace {
  timeout: number;
  /** Set for a channel that takes one message at a time, from the whole fleet: the wait between two. */
  gap?: number;
}

/** Runs a claim once few others under that limit are under way in this process. */
export type InTurn = <T>(limit: Limit, claim: () => Promise<T>) => Promise<T>;
