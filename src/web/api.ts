import { isUtf8 } from 'node:buffer';
import express, { type Express, type RequestHandler } from 'express';
import { Problem, parseInput } from '../platform/http/problem.ts';
import { endOf, sendDownload } from '../platform/http/response.ts';
import { type Route, roleFor } from '../platform/http/route.ts';
import { type Operator, requireRole } from '../platform/roles.ts';
import type { Runtime } from '../ports/runtime.ts';
import { inRequest, spanOfRequest } from '../work/trace.ts';
import type { ShopTurns } from './shop-turns.ts';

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

export function mountApi(
  app: Express,
  ctx: Runtime,
  guards: Record<Route['caller'], RequestHandler>,
  turns: ShopTurns,
): void {
  for (const route of ctx.features.routes) {
    app[route.method](
      route.path,
      guards[route.caller],
      turns.admit,
      ...(route.body ? [jsonBody] : []),
      handlerOf(ctx, route, turns),
    );
  }
}

function handlerOf(base: Runtime, route: Route<Runtime>, turns: ShopTurns): RequestHandler {
  return async (request, response) => {
    const ctx = inRequest(base, spanOfRequest(route.path, request, response));
    response.locals.log = ctx.log;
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
    const endTurn = isShop ? await turns.take(response) : () => {};
    const reply = await route.handle(ctx, { ...input, endTurn }).finally(endTurn);
    if ('download' in reply) await sendDownload(response, reply.download);
    else
      response
        .status(reply.status ?? route.status ?? 200)
        .set(reply.headers ?? {})
        .json(reply.json);
  };
}

/** `?state=` means no filter. */
export function withoutBlanks(query: object): object {
  return Object.fromEntries(Object.entries(query).filter(([, value]) => value !== ''));
}
