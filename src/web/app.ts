import type { Server } from 'node:http';
import express, { type Express } from 'express';
import helmet from 'helmet';
import { renderMetrics } from '../health/metrics.ts';
import type { Ingress } from '../orders/inbox/ingress.ts';
import { notFound, Problem } from '../platform/http/problem.ts';
import type { Runtime } from '../ports/runtime.ts';
import { mountAccess } from './access/access.ts';
import { answerWithLogin } from './access/refusals.ts';
import { requireEither, requireShop } from './access/tokens.ts';
import { mountApi } from './api.ts';
import { mountBullBoard } from './bull-board.ts';
import { answerWithProblem } from './errors.ts';
import { mountNotifications } from './notifications.ts';
import { openApiOf } from './openapi.ts';
import { mountConsole } from './pages.ts';
import { shopTurns } from './shop-turns.ts';

/** Every route but the webhook. */
export function createApp(ctx: Runtime, ingress: Ingress, server: Server): Express {
  const { settings } = ctx;
  const app = express();
  app.disable('x-powered-by').disable('etag').set('trust proxy', settings.web.trustedProxies);

  app.get('/healthz', (_, response) => {
    response.json({ alive: true });
  });
  app.get('/readyz', async (_, response) => {
    const stores = await ingress.probe();
    if (!stores.postgres && !stores.redis)
      throw new Problem(503, 'unavailable', 'Neither store takes writes.', stores);
    response.json(stores);
  });

  app.use(
    helmet({
      contentSecurityPolicy: {
        // Nothing loads from another host, and plain HTTP keeps working behind a proxy or on loopback.
        directives: {
          fontSrc: ["'self'", 'data:'],
          styleSrc: ["'self'", "'unsafe-inline'"],
          upgradeInsecureRequests: null,
        },
      },
      // With no referrer at all, a browser sends a form's Origin as "null".
      referrerPolicy: { policy: 'same-origin' },
      strictTransportSecurity: { includeSubDomains: false },
    }),
  );
  const operator = mountAccess(app, ctx);
  const shop = requireShop(settings);
  const either = requireEither(shop, operator);
  mountNotifications(app, ctx);
  mountApi(app, ctx, { operator, shop, either }, shopTurns(ctx, server));
  mountConsole(app, ctx, operator);
  mountBullBoard(app, ctx, operator);
  app.get('/metrics', operator, async (_, response) => {
    const { type, text } = await renderMetrics(ctx);
    response.type(type).send(text);
  });
  let openApi: object | undefined;
  app.get('/openapi.json', either, (_, response) => {
    openApi ??= openApiOf(ctx.features.routes);
    response.json(openApi);
  });

  app.use(() => {
    throw notFound({ en: 'such route', ptBR: 'essa rota' });
  });
  app.use(answerWithLogin(ctx), answerWithProblem(ctx));
  return app;
}
