import { createHash } from 'node:crypto';
import type { Request, Response } from 'express';
import { LRUCache } from 'lru-cache';
import { openCases } from '../cases/cases.ts';
import { createReporter } from '../cases/reporter.ts';
import { SHOP_TURNED_AWAY, type TurnedAway } from '../payments/shop-turned-away.ts';
import type { Context } from '../platform/context.ts';
import { Problem } from '../platform/http/problem.ts';
import { MINUTE, SECOND } from '../platform/time.ts';
import { createRoom } from './room.ts';

// The shop's requests queue once, here. If they queued for a connection at each statement, a flood would
// starve every request that needs several: a refund, and all of an operator's.

const TURNS_PER_CONNECTION = 3;
const LINE = { waiters: 1000, waitMs: 10 * SECOND };

// A refused request keeps its place for when it is sent again. Otherwise each try in a long flood is a new lottery.
const KEPT_PLACES = { max: 10_000, ttl: 5 * MINUTE };

/** Waits for a turn, and gives the function that ends it. */
export type TakeTurn = (request: Request, response: Response) => Promise<() => void>;

export function shopTurns(ctx: Context): TakeTurn {
  const room = createRoom({ size: TURNS_PER_CONNECTION * ctx.poolSize, ...LINE });
  const places = new LRUCache<string, number>(KEPT_PLACES);
  const noteRefusal = createReporter<TurnedAway>(ctx, (tx, details) =>
    openCases(tx, details ? [{ kind: SHOP_TURNED_AWAY, subject: 'shop', details }] : []),
  );

  return async (request, response) => {
    const [name, cameAt] = [nameOf(request), performance.now()];
    const since = places.get(name) ?? cameAt;
    places.delete(name);
    const release = await room.take(1, since);
    if (release) return release;

    places.set(name, Math.min(since, places.get(name) ?? since));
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

/** The same for a request and its repeats, and short whatever they hold. */
function nameOf(request: Request): string {
  const parts = [request.method, request.originalUrl, request.get('Idempotency-Key') ?? request.body];
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64url');
}
