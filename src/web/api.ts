import express, { type Express, type RequestHandler } from 'express';
import { caseRoutes } from '../cases/routes.ts';
import { reprocessRoute } from '../inbox/reprocess.ts';
import { pollRoute } from '../intake/routes.ts';
import { statusRoute } from '../operations/status.ts';
import { orderRoutes } from '../orders/routes.ts';
import { paymentRoutes } from '../payments/routes.ts';
import type { Context } from '../platform/context.ts';
import { parseInput } from '../platform/problem.ts';
import type { Route } from '../platform/route.ts';
import { statementRoutes } from '../statements/routes.ts';
import { stockRoutes } from '../stock/routes.ts';

export const API_ROUTES: Route[] = [
  ...orderRoutes,
  pollRoute,
  reprocessRoute,
  ...paymentRoutes,
  ...stockRoutes,
  ...statementRoutes,
  ...caseRoutes,
  statusRoute,
];

// Any content type is read as JSON, since `curl -d` labels it a form.
const jsonBody = express.json({ limit: 64 * 1024, type: () => true });

export function mountApi(app: Express, ctx: Context, guards: Record<Route['caller'], RequestHandler>): void {
  for (const route of API_ROUTES) {
    app[route.method](
      route.path,
      guards[route.caller],
      ...(route.body ? [jsonBody] : []),
      handlerOf(ctx, route),
    );
  }
}

function handlerOf(ctx: Context, route: Route): RequestHandler {
  return async (request, response) => {
    const reply = await route.handle(ctx, {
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
      caller: response.locals.caller as string,
    });
    if ('download' in reply) response.attachment(reply.download.name).send(reply.download.text);
    else response.status(reply.status ?? route.status ?? 200).json(reply.json);
  };
}

/** `?state=` means no filter. */
export function withoutBlanks(query: object): object {
  return Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ''));
}
