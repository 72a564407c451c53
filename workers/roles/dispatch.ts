import { openEngine } from '../../src/calls/engine.ts';
import { askAboutOrder, dispatchOrder } from '../../src/orders/delivery/deliver.ts';
import { originalsIn } from '../../src/orders/delivery/erp-order.ts';
import { orderStore } from '../../src/orders/store.ts';
import { consumer, type Role } from '../role.ts';

export const dispatch: Role = {
  connections: 3,
  consumers(ctx) {
    const { erp } = ctx.systems;
    const engine = openEngine(ctx, orderStore(ctx));
    const { concurrency, rateLimit } = ctx.settings.erp;
    // Twice the calls allowed, since many jobs find nothing to do.
    const pace = { concurrency, jobsPerSecond: 2 * rateLimit };
    return [
      // Even with no ERP, an order that was being sent must reach a person.
      consumer({ queue: 'erp-inquire', ...pace, handle: ({ code }) => askAboutOrder(engine, erp, code) }),
      ...(erp
        ? [
            consumer({
              queue: 'dispatch',
              ...pace,
              handle: ({ code }) => dispatchOrder(engine, erp, code, originalsIn(ctx)),
            }),
          ]
        : []),
    ];
  },
};
