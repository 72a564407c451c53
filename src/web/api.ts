import { isUtf8 } from 'node:buffer';
import { pipeline } from 'node:stream/promises';
import express, { type Express, type RequestHandler, type Response } from 'express';
import { auditRoutes } from '../audit/audit.ts';
import { caseRoutes, holdRoutes } from '../cases/routes.ts';
import { statusRoute } from '../health/status.ts';
import { bulkRoute } from '../orders/bulk.ts';
import { reprocessRoute } from '../orders/inbox/reprocess.ts';
import { pollRoute } from '../orders/intake/routes.ts';
import { orderRoutes } from '../orders/routes.ts';
import { paymentRoutes } from '../payments/routes.ts';
import { statementRoutes } from '../payments/statements/routes.ts';
import { stockRoutes } from '../payments/stock/routes.ts';
import { Problem, parseInput } from '../platform/http/problem.ts';
import { type Download, type Route, roleFor } from '../platform/http/route.ts';
import { type Operator, requireRole } from '../platform/roles.ts';
import type { Runtime } from '../ports/runtime.ts';
import { privacyRoutes } from '../privacy/routes.ts';
import { recoveryRoutes } from '../recovery/routes.ts';
import { shopTurns, type TakeTurn } from './shop-turns.ts';

export const API_ROUTES: Route<Runtime>[] = [
  ...orderRoutes,
  bulkRoute,
  ...privacyRoutes,
  pollRoute,
  reprocessRoute,
  ...paymentRoutes,
  ...stockRoutes,
  ...statementRoutes,
  ...caseRoutes,
  ...holdRoutes,
  ...recoveryRoutes,
  ...auditRoutes,
  statusRoute,
];

// Any content type is read as JSON, since `curl -d` labels it a form.
export const jsonBody = express.json({
  limit: 64 * 1024,
  type: () => true,
  verify(_request, _response, body, charset) {
    if (charset === 'utf-8' && !isUtf8(body))
      throw new Problem(400, 'invalid-request', {
        en: 'The body is not UTF-8.',
        ptBR: 'O conteúdo enviado não está em UTF-8.',
      });
  },
});

export function mountApi(app: Express, ctx: Runtime, guards: Record<Route['caller'], RequestHandler>): void {
  const takeTurn = shopTurns(ctx);
  for (const route of API_ROUTES) {
    app[route.method](
      route.path,
      guards[route.caller],
      ...(route.body ? [jsonBody] : []),
      handlerOf(ctx, route, takeTurn),
    );
  }
}

function handlerOf(ctx: Runtime, route: Route<Runtime>, takeTurn: TakeTurn): RequestHandler {
  return async (request, response) => {
    const operator = response.locals.operator as Operator;
    const isShop = operator === undefined;
    if (!isShop) requireRole(operator, roleFor(route));
    const input = {
      isShop,
      operator,
      signal: endOf(ctx, response),
      params: route.params && parseInput(route.params, request.params),
      query: route.query && parseInput(route.query, withoutBlanks(request.query)),
      headers:
        route.headers &&
        parseInput(
          route.headers,
          Object.fromEntries(Object.keys(route.headers.shape).map((name) => [name, request.get(name)])),
        ),
      body: route.body && parseInput(route.body, request.body ?? {}),
      file: { stream: request, statedBytes: Number(request.headers['content-length']) },
      caller: isShop ? '' : operator.name,
    };
    const endTurn = isShop ? await takeTurn(request, response) : () => {};
    const reply = await route.handle(ctx, { ...input, endTurn }).finally(endTurn);
    if ('download' in reply) await sendDownload(response, reply.download);
    else
      response
        .status(reply.status ?? route.status ?? 200)
        .set(reply.headers ?? {})
        .json(reply.json);
  };
}

/** Aborted once the caller has gone, or the process is stopping. */
export function endOf({ stopping }: Runtime, response: Response): AbortSignal {
  const ended = new AbortController();
  // Not by the listener's `signal` option, which Node 20 loses in a garbage collection.
  function end(): void {
    stopping.signal.removeEventListener('abort', end);
    ended.abort();
  }
  stopping.signal.addEventListener('abort', end);
  response.once('close', end);
  return ended.signal;
}

/** A failure after the first part cuts the connection, so that a short file never passes for a whole one. */
export async function sendDownload(response: Response, { name, parts }: Download): Promise<void> {
  const iterator = parts[Symbol.asyncIterator]();
  const first = await iterator.next();
  response.attachment(name).write(first.done ? '' : first.value);
  await pipeline({ [Symbol.asyncIterator]: () => iterator }, response);
}

/** `?state=` means no filter. */
export function withoutBlanks(query: object): object {
  return Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ''));
}
