import type { Response } from 'express';
import { renderMetrics } from '../health/metrics.ts';
import type { Ingress } from '../orders/inbox/ingress.ts';
import { Problem } from '../platform/http/problem.ts';
import type { Endpoint, Route } from '../platform/http/route.ts';
import type { Runtime } from '../ports/runtime.ts';
import { openApiOf } from './openapi.ts';

/** A route that takes no input, and stands outside the API and its OpenAPI document. */
interface PlainRoute<Caller extends Endpoint['caller']> extends Endpoint {
  caller: Caller;
  answer: (response: Response, ctx: Runtime, ingress: Ingress) => unknown;
}

export const PROBES: PlainRoute<'anyone'>[] = [
  {
    method: 'get',
    path: '/healthz',
    caller: 'anyone',
    summary: 'Say that the process is alive',
    answer: (response) => response.json({ alive: true }),
  },
  {
    method: 'get',
    path: '/readyz',
    caller: 'anyone',
    summary: 'Say which stores take writes, or answer 503 if neither does',
    async answer(response, _, ingress) {
      const stores = await ingress.probe();
      if (!stores.postgres && !stores.redis)
        throw new Problem(503, 'unavailable', 'Neither store takes writes.', stores);
      response.json(stores);
    },
  },
];

export const DOCUMENTS: PlainRoute<Route['caller']>[] = [
  {
    method: 'get',
    path: '/metrics',
    caller: 'operator',
    summary: 'Read the metrics for Prometheus',
    async answer(response, ctx) {
      const { type, text } = await renderMetrics(ctx);
      response.type(type).send(text);
    },
  },
  {
    method: 'get',
    path: '/openapi.json',
    caller: 'either',
    summary: 'Read the OpenAPI document',
    answer(response, { features }) {
      // Making it takes a while, so each app keeps its own.
      response.json((response.app.locals.openApi ??= openApiOf(features.routes)));
    },
  },
];
