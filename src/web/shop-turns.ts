import type { Server } from 'node:http';
import { setImmediate as nextRound } from 'node:timers/promises';
import type { RequestHandler, Response } from 'express';
import { openCases } from '../cases/cases.ts';
import { createReporter } from '../cases/reporter.ts';
import { SHOP_TURNED_AWAY, type TurnedAway } from '../payments/shop-turned-away.ts';
import type { Context } from '../platform/context.ts';
import { Problem } from '../platform/http/problem.ts';
import { SECOND } from '../platform/time.ts';
import { sendProblem } from './errors.ts';
import { createRoom } from './room.ts';

// The shop's requests queue once, here. If they queued for a connection at each statement, a flood would
// starve every request that needs several: a refund, and all of an operator's.

const TURNS_PER_CONNECTION = 3;
const LINE_WAIT = 10 * SECOND;

// Those that wait for an outcome count too, so a flood cannot run ahead of the workers. At 20 payments a second, this
// has room for all of them to wait their longest.
const MAX_IN_HAND = 500;

const TOO_MANY = new Problem(503, 'unavailable', {
  en: 'Too many requests are waiting, so this one was not handled. Try again.',
  ptBR: 'Há requisições demais na fila, então esta não foi atendida. Tente de novo.',
});

export interface ShopTurns {
  /** Comes before the body is read, so that a refusal costs little. */
  admit: RequestHandler;
  /** Waits for a turn, and gives the function that ends it. */
  take: (response: Response) => Promise<() => void>;
}

export function shopTurns(ctx: Context, server: Server): ShopTurns {
  const room = createRoom({
    size: TURNS_PER_CONNECTION * ctx.poolSize,
    waiters: MAX_IN_HAND,
    waitMs: LINE_WAIT,
  });
  const noteRefusal = createReporter<TurnedAway>(ctx, (tx, details) =>
    openCases(tx, details ? [{ kind: SHOP_TURNED_AWAY, subject: 'shop', details }] : []),
  );
  let [inHand, connections] = [0, 0];
  server.on('connection', () => connections++);

  function turnAway(response: Response, retryAfterMs: number): Problem {
    noteRefusal({ at: ctx.now().toISOString() });
    response.setHeader('Retry-After', retryAfterMs / SECOND);
    return TOO_MANY;
  }

  /**
   * Node accepts one connection in each round of its event loop. If payments kept the rounds long, a flood would wait
   * unseen in the kernel, with PIED's webhooks behind it. So no turn begins until a round has accepted none.
   */
  async function acceptWaitingConnections(): Promise<void> {
    await nextRound();
    for (let seen = -1; seen !== connections; await nextRound()) seen = connections;
  }

  return {
    admit(_, response, next) {
      if (response.locals.operator) return next();
      // The wait is spent at the shop. Refusing quick repeats would take the CPU that the line needs.
      if (inHand >= MAX_IN_HAND) return sendProblem(response, turnAway(response, LINE_WAIT));
      inHand++;
      response.once('close', () => inHand--);
      next();
    },
    async take(response) {
      const release = await room.take(1);
      if (!release) throw turnAway(response, SECOND);
      await acceptWaitingConnections();
      return release;
    },
  };
}
