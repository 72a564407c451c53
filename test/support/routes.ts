import { Server } from 'node:http';
import { appRoutes } from '@bull-board/api/dist/routes.js';
import { createApp } from '../../src/web/app.ts';

const routesIn = ({ stack }) =>
  stack.flatMap(({ route, handle }) => {
    if (route) return Object.keys(route.methods).map((method) => [method.toUpperCase(), route.path]);
    return handle.stack ? routesIn(handle) : [];
  });

/** From the tables of Express and Bull Board, so that a route added later is here too. The webhook is in neither. */
export function everyRoute(ctx) {
  const board = [appRoutes.entryPoint, ...appRoutes.api].flatMap(({ method, route }) =>
    [route].flat().map((path) => [method.toUpperCase(), `/queues${path}`]),
  );
  return [
    ...routesIn(createApp(ctx, {}, new Server()).router),
    ...board,
    ['GET', '/queues/static/favicon-32x32.png'],
    ['POST', '/webhooks/pied'],
    ['POST', '/webhooks/pied/:secret'],
  ];
}

/** Those that open with no login. */
export const OPEN_PATHS = [
  '/healthz',
  '/readyz',
  '/console/login',
  '/console/logout',
  '/console/style.css',
  '/console/script.js',
];

export const SHOP_ROUTES = [
  'POST /v1/payments',
  'GET /v1/payments/:id',
  'PUT /v1/stock/:sku',
  'GET /v1/stock/:sku',
];
