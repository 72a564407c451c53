import type { Message } from '../../../platform/message.ts';
import type { Outcome, Request, SafeCall } from '../../../ports/call.ts';
import { CONNECTOR } from '../messages.ts';
import type { Reply, Scope } from './thread.ts';

/** The runs of `prepare`, `readInsert` and `lookUp` that are under way, and those of the work inside each lock. */
export interface Operations {
  /** Gives up on one that takes `patience` with none of its tools in use. */
  run: <T>(call: SafeCall | undefined, start: (operation: number) => Promise<Reply<T>>) => Promise<Reply<T>>;
  /** One use of a tool, for whose time the connector is not to blame. */
  using: <T>(scope: Scope, tool: () => Promise<T>) => Promise<T>;
  /** Makes a call for the connector. */
  call: (scope: Scope, request: Request, hasLocks: () => Promise<boolean>) => Promise<Outcome>;
  isGivenUp: (scope: Scope) => boolean;
}

interface Operation {
  call: SafeCall | undefined;
  toolsInUse: number;
  uses: number;
  idleTimer: NodeJS.Timeout;
  giveUp: (problem: Message) => void;
  /** For a cause of Vigia's own, such as a stop or a pause, which says nothing about the order. */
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

  const isGivenUp = (scope: Scope): boolean => scope.some((id) => givenUp.has(id));
  const runningIn = (scope: Scope): Operation[] => scope.flatMap((id) => running.get(id) ?? []);

  function run<T>(
    call: SafeCall | undefined,
    start: (operation: number) => Promise<Reply<T>>,
  ): Promise<Reply<T>> {
    const id = ++count;
    if (call) offerCall(call);
    function abandon(): void {
      givenUp.add(id);
      for (const oldest of givenUp) if (givenUp.size > REMEMBERED) givenUp.delete(oldest);
    }
    return new Promise<Reply<T>>((resolve, reject) => {
      const operation: Operation = {
        call,
        toolsInUse: 0,
        uses: 0,
        idleTimer: setTimeout(
          () => operation.toolsInUse === 0 && operation.giveUp(CONNECTOR.hung()),
          patience,
        ),
        giveUp(problem) {
          abandon();
          resolve({ ok: false, problem, isUnanswered: false });
        },
        abort(error) {
          abandon();
          reject(error);
        },
      };
      running.set(id, operation);
      start(id).then(resolve, reject);
    }).finally(() => {
      clearTimeout(running.get(id)?.idleTimer);
      running.delete(id);
    });
  }

  async function using<T>(scope: Scope, tool: () => Promise<T>): Promise<T> {
    for (const operation of runningIn(scope)) {
      operation.toolsInUse++;
      if (++operation.uses > MAX_CALLS) operation.giveUp(CONNECTOR.tooManyCalls({ limit: MAX_CALLS }));
    }
    try {
      return await tool();
    } finally {
      for (const operation of runningIn(scope))
        if (--operation.toolsInUse === 0) operation.idleTimer.refresh();
    }
  }

  function call(scope: Scope, request: Request, hasLocks: () => Promise<boolean>): Promise<Outcome> {
    return using(scope, async () => {
      // The order may have been tried again by now, and two runs must not both create its customer.
      if (isGivenUp(scope)) return { kind: 'never-left', reason: CONNECTOR.givenUp() };
      const asker = runningIn(scope).find((operation) => operation.call);
      try {
        if (!(await hasLocks())) return { kind: 'never-left', reason: CONNECTOR.lockLost() };
        return await (asker?.call ?? (await anyCall))(request);
      } catch (error) {
        asker?.abort(error);
        return { kind: 'never-left', reason: CONNECTOR.callFailed() };
      }
    });
  }

  return { run, using, call, isGivenUp };
}
