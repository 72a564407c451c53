import express, { type Express } from 'express';
import helmet from 'helmet';
import type { Ingress } from '../inbox/ingress.ts';
import { renderMetrics } from '../operations/metrics.ts';
import type { Context } from '../platform/context.ts';
import { notFound, Problem } from '../platform/problem.ts';
import { API_ROUTES, mountApi } from './api.ts';
import { requireOperator, requireShop } from './auth.ts';
import { bullBoard, logWrites } from './bull-board.ts';
import { mountConsole } from './console/console.ts';
import { answerWithProblem } from './errors.ts';
import { openApiOf } from './openapi.ts';

/** Every route but the webhook. */
export function createApp(ctx: Context, ingress: Ingress): Express {
  const { settings } = ctx;
  const app = express();
  app.disable('x-powered-by').disable('etag').set('trust proxy', settings.web.trustedProxies);

  app.get('/healthz', (_, response) => {
    response.json({ alive: true });
  });
  app.get('/readyz', async (_, response) => {
    const stores = await ingress.probe();
    if (!stores.postgres && !stores.redis)
      throw new Problem(503, 'unavailable', 'Neither store answers.', stores);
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
  const operator = requireOperator(settings);
  mountApi(app, ctx, { operator, shop: requireShop(settings) });
  mountConsole(app, ctx, operator);
  app.use('/queues', operator, logWrites(ctx.log), bullBoard(ctx.queues, '/queues'));
  app.get('/metrics', operator, async (_, response) => {
    const { type, text } = await renderMetrics(ctx);
    response.type(type).send(text);
  });
  app.get('/openapi.json', operator, (_, response) => {
    response.json(openApiOf(API_ROUTES));
  });

  app.use(() => {
    throw notFound('such route');
  });
  app.use(answerWithProblem(ctx.log));
  return app;
}
