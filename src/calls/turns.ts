import pLimit, { type LimitFunction } from 'p-limit';
import type { InTurn } from '../ports/call.ts';

// A call's deadline starts before its claim is committed. If a backlog of hundreds all began at once, each would spend
// its timeout in the line for a connection, with the outcomes waiting behind them. So they wait here, before it starts.

const CLAIMS_AT_ONCE = 4;

/** One line for each limit, so that a system that is slow to give slots holds up no other. */
export function openTurns(): InTurn {
  const lines = new Map<string, LimitFunction>();
  return ({ name }, claim) => {
    const line = lines.get(name) ?? pLimit(CLAIMS_AT_ONCE);
    lines.set(name, line);
    return line(claim);
  };
}
