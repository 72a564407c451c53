import type { Response } from 'express';
import { openCases } from '../cases/cases.ts';
import { createReporter } from '../cases/reporter.ts';
import { SHOP_TURNED_AWAY, type TurnedAway } from '../payments/shop-turned-away.ts';
import type { Context } from '../platform/context.ts';
import { Problem } from '../platform/http/problem.ts';
import { SECOND } from '../platform/time.ts';
import { createRoom } from './room.ts';

// The shop's requests queue once, here. If they queued for a connection at each statement, a flood would
// starve every request that needs several: a refund, and all of an operator's.

const TURNS_PER_CONNECTION = 3;
const LINE = { waiters: 1000, waitMs: 10 * SECOND };

/** Waits for a turn, and gives the function that ends it. */
export type TakeTurn = (response: Response) => Promise<() => void>;

export function shopTurns(ctx: Context): TakeTurn {
  const room = createRoom({ size: TURNS_PER_CONNECTION * ctx.poolSize, ...LINE });
  const noteRefusal = createReporter<TurnedAway>(ctx, (tx, details) =>
    openCases(tx, details ? [{ kind: SHOP_TURNED_AWAY, subject: 'shop', details }] : []),
  );

  return async (response) => {
    const cameAt = performance.now();
    const release = await room.take(1);
    if (release) return release;

    noteRefusal({ at: ctx.now().toISOString() });
    // The rest of the wait is spent at the shop. Refusing quick repeats would take the CPU that the line needs.
    const restMs = cameAt + LINE.waitMs - performance.now();
    response.set('Retry-After', String(Math.max(1, Math.ceil(restMs / SECOND))));
    throw new Problem(503, 'unavailable', {
      en: 'Too many requests are waiting, so this one was not handled. Try again.',
      ptBR: 'Há requisições demais na fila, então esta não foi atendida. Tente de novo.',
    });
  };
}
