import type { Server } from 'node:http';
import express, { type Express } from 'express';
import helmet from 'helmet';
import type { Ingress } from '../orders/inbox/ingress.ts';
import { notFound } from '../platform/http/problem.ts';
import type { Runtime } from '../ports/runtime.ts';
import { mountAccess } from './access/access.ts';
import { answerWithLogin } from './access/refusals.ts';
import { requireEither, requireShop } from './access/tokens.ts';
import { mountApi } from './api.ts';
import { mountBullBoard } from './bull-board.ts';
import { answerWithProblem } from './errors.ts';
import { mountNotifications } from './notifications.ts';
import { mountConsole } from './pages.ts';
import { DOCUMENTS, PROBES } from './plain-routes.ts';
import { shopTurns } from './shop-turns.ts';

/** Every route but the webhook. */
export function createApp(ctx: Runtime, ingress: Ingress, server: Server): Express {
  const { settings } = ctx;
  const app = express();
  app.disable('x-powered-by').disable('etag').set('trust proxy', settings.web.trustedProxies);

  for (const { method, path, answer } of PROBES)
    app[method](path, (_, response) => answer(response, ctx, ingress));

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
  const guards = { operator, shop, either: requireEither(shop, operator) };
  mountNotifications(app, ctx);
  mountApi(app, ctx, guards, shopTurns(ctx, server));
  mountConsole(app, ctx, operator);
  mountBullBoard(app, ctx, operator);
  for (const { method, path, caller, answer } of DOCUMENTS)
    app[method](path, guards[caller], (_, response) => answer(response, ctx, ingress));

  app.use(() => {
    throw notFound({ en: 'such route', ptBR: 'essa rota' });
  });
  app.use(answerWithLogin(ctx), answerWithProblem(ctx));
  return app;
}
