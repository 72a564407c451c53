import { Problem } from '../platform/http/problem.ts';
import { SECOND } from '../platform/time.ts';
import { createRoom } from './room.ts';

// The shop's requests queue once, here. If they queued for a connection at each statement, a flood would
// starve every request that needs several: a refund, and all of an operator's.

const TURNS_PER_CONNECTION = 3;
const LINE = { waiters: 1000, waitMs: 10 * SECOND };

/** Waits for a turn, and gives the function that ends it. */
export type TakeTurn = () => Promise<() => void>;

export function shopTurns(poolSize: number): TakeTurn {
  const room = createRoom({ size: TURNS_PER_CONNECTION * poolSize, ...LINE });
  return async () => {
    const release = await room.take(1);
    if (release) return release;
    throw new Problem(503, 'unavailable', {
      en: 'Too many requests are waiting, so this one was not handled. Try again.',
      ptBR: 'Há requisições demais na fila, então esta não foi atendida. Tente de novo.',
    });
  };
}
