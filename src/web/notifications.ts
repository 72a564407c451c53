import type { Express } from 'express';
import { storeNotification } from '../payments/sales/notifications.ts';
import { Problem } from '../platform/http/problem.ts';
import type { Endpoint } from '../platform/http/route.ts';
import type { Runtime } from '../ports/runtime.ts';
import { secretCheck } from './access/tokens.ts';
import { jsonBody } from './api.ts';

export const NOTIFICATION = {
  method: 'post',
  path: '/webhooks/:acquirer/:secret',
  caller: 'acquirer',
  summary: 'Store a notification, and then query its sale. For Cielo, the path is `/webhooks/cielo/:secret`',
} as const satisfies Endpoint;

/** The acquirer's notifications carry no signature, so the secret is in the path. A body that names no sale gets its 200 too. */
export function mountNotifications(app: Express, ctx: Runtime): void {
  const { acquirer } = ctx.systems;
  const isSecret = secretCheck(acquirer?.notifications?.secrets ?? []);
  app[NOTIFICATION.method](
    NOTIFICATION.path,
    ({ params }, _, next) => {
      if (params.acquirer === acquirer?.id && isSecret(params.secret)) return next();
      throw new Problem(401, 'unauthorized', 'The notification secret is wrong, or is not set.');
    },
    jsonBody,
    async (request, response) => {
      const saleId = acquirer?.notifications?.saleIdOf(request.body);
      if (saleId) await storeNotification(ctx, saleId);
      response.end();
    },
  );
}
