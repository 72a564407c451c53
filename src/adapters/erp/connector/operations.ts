import type { Message } from '../../../platform/message.ts';
import type { Outcome, Request, SafeCall } from '../../../ports/call.ts';
import { CONNECTOR } from '../messages.ts';
import type { Reply } from './thread.ts';

/** The runs of `prepare`, `readInsert` and `lookUp` that are under way. */
export interface Operations {
  /** Gives up on one that takes `patience` with no call of its own out. */
  run: <T>(call: SafeCall | undefined, start: (operation: number) => Promise<Reply<T>>) => Promise<Reply<T>>;
  /** Makes a call for the connector. */
  call: (operation: number | undefined, request: Request) => Promise<Outcome>;
}

interface Operation {
  callsOut: number;
  callsMade: number;
  idleTimer: NodeJS.Timeout;
  giveUp: (problem: Message) => void;
  /** For a failure of Vigia's own, such as a stop, which says nothing about the order. */
  abort: (error: unknown) => void;
}

// Enough to look up each product of the largest order, twice.
const MAX_CALLS = 1000;

// How many abandoned runs are remembered, to refuse their late calls.
const REMEMBERED = 1000;

export function createOperations(patience: number): Operations {
  const running = new Map<number, Operation>();
  const givenUp = new Set<number>();
  let count = 0;
  // A call made while the connector loads, such as a login, waits for the first run's `call`.
  let offerCall: (call: SafeCall) => void;
  const anyCall = new Promise<SafeCall>((resolve) => {
    offerCall = resolve;
  });

  function run<T>(
    call: SafeCall | undefined,
    start: (operation: number) => Promise<Reply<T>>,
  ): Promise<Reply<T>> {
    const id = ++count;
    if (call) offerCall(call);
    return new Promise<Reply<T>>((resolve, abort) => {
      function giveUp(problem: Message): void {
        givenUp.add(id);
        for (const oldest of givenUp) if (givenUp.size > REMEMBERED) givenUp.delete(oldest);
        resolve({ ok: false, problem, isUnanswered: false });
      }
      const idleTimer = setTimeout(() => {
        if (operation.callsOut === 0) giveUp(CONNECTOR.hung());
      }, patience);
      const operation: Operation = { callsOut: 0, callsMade: 0, idleTimer, giveUp, abort };
      running.set(id, operation);
      start(id).then(resolve, abort);
    }).finally(() => {
      clearTimeout(running.get(id)?.idleTimer);
      running.delete(id);
    });
  }

  async function call(id = 0, request: Request): Promise<Outcome> {
    const operation = running.get(id);
    if (operation && ++operation.callsMade > MAX_CALLS)
      operation.giveUp(CONNECTOR.tooManyCalls({ limit: MAX_CALLS }));
    // The order may have been tried again by now, and two runs must not both create its customer.
    if (givenUp.has(id)) return { kind: 'never-left', reason: CONNECTOR.givenUp() };

    if (operation) operation.callsOut++;
    try {
      return await (await anyCall)(request);
    } catch (error) {
      operation?.abort(error);
      return { kind: 'never-left', reason: CONNECTOR.callFailed() };
    } finally {
      if (operation && --operation.callsOut === 0 && running.has(id)) operation.idleTimer.refresh();
    }
  }

  return { run, call };
}
