import { z } from 'zod';
import { holdView } from '../cases/hold-routes.ts';
import { readHold } from '../cases/holds.ts';
import { DISPATCH_HOLD } from '../orders/hold.ts';
import { PAYMENTS_HOLD } from '../payments/hold.ts';
import { type Route, route } from '../platform/http/route.ts';

export const holdsRoute: Route = route({
  name: 'getHolds',
  method: 'get',
  path: '/v1/holds',
  caller: 'operator',
  summary: 'Read whether dispatch and payments are on hold',
  response: z.object({ dispatch: holdView, payments: holdView }),
  handle: async ({ db }) => ({
    json: { dispatch: await readHold(db, DISPATCH_HOLD), payments: await readHold(db, PAYMENTS_HOLD) },
  }),
});
