import type { Reply } from './server.ts';

/** One way for a request to go wrong. A wait is milliseconds, or lasts until a promise settles. */
export interface Fault {
  /** A wait before the request has any effect. */
  before?: number | Promise<unknown>;
  /** A wait between its effect and its answer. */
  after?: number | Promise<unknown>;
  /** What the caller gets in place of the true answer. */
  answer?: 'nothing' | 'reset' | Reply;
  /** Whether a request with such an answer is carried out all the same. */
  takesEffect?: boolean;
}

/** The faults planned for one route. `key` is what a request is about, such as an order's code. */
export interface Faults {
  /** For the next requests about `key`, or about anything, one fault each. */
  plan: (key: string | null, ...faults: Fault[]) => void;
  /** For every request that has none planned. Call it with nothing to go back to behaving. */
  always: (fault?: Fault | ((key: string) => Fault | undefined)) => void;
  take: (key: string) => Fault | undefined;
}

export function createFaults(): Faults {
  const planned = new Map<string | null, Fault[]>();
  let standing: Parameters<Faults['always']>[0];
  return {
    plan: (key, ...faults) => planned.set(key, [...(planned.get(key) ?? []), ...faults]),
    always: (fault) => {
      standing = fault;
    },
    take: (key) =>
      planned.get(key)?.shift() ??
      planned.get(null)?.shift() ??
      (typeof standing === 'function' ? standing(key) : standing),
  };
}

/** The request is carried out, and its answer never comes. */
export const LOST_ANSWER: Fault = { answer: 'nothing', takesEffect: true };

/** The request is read and dropped. The caller cannot tell this from a lost answer. */
export const LOST_REQUEST: Fault = { answer: 'nothing' };

/** The same two, without the wait for a timeout. */
export const RESET_AFTER: Fault = { answer: 'reset', takesEffect: true };
export const RESET_BEFORE: Fault = { answer: 'reset' };

export const MAINTENANCE_PAGE: Fault = {
  answer: {
    status: 200,
    body: '<html><h1>Em manutenção</h1></html>',
    headers: { 'content-type': 'text/html' },
  },
};
