import { openEngine } from '../../src/calls/engine.ts';
import { watchForgottenSale } from '../../src/payments/forgotten/watch.ts';
import { voidSale } from '../../src/payments/refunds/void.ts';
import { askAboutPayment, chargePayment } from '../../src/payments/sales/charge.ts';
import { followNotice } from '../../src/payments/sales/notifications.ts';
import { paymentStore } from '../../src/payments/store.ts';
import { consumer, type Role } from '../role.ts';

export const payments: Role = {
  connections: 3,
  consumers(ctx) {
    const { acquirer } = ctx.systems;
    if (!acquirer) return [];
    const engine = openEngine(ctx, paymentStore(ctx));
    const queriesPerSecond = acquirer.limits.query.perSecond;
    return [
      consumer({
        queue: 'authorize',
        concurrency: acquirer.concurrency,
        handle: ({ id }) => chargePayment(engine, acquirer, id, ctx.securityCodes),
      }),
      consumer({
        queue: 'cielo-inquire',
        // Enough for one process to fill the limit. More would wait at the limiter, where priorities do not count.
        concurrency: Math.min(queriesPerSecond, 20),
        jobsPerSecond: 5 * queriesPerSecond,
        handle(job) {
          if ('id' in job) return askAboutPayment(engine, acquirer, job.id);
          if ('forgottenId' in job) return watchForgottenSale(ctx, acquirer, job.forgottenId);
          return followNotice(ctx, engine, acquirer, job.noticeOf);
        },
      }),
      consumer({
        queue: 'refund',
        concurrency: 5,
        // Each void is followed by queries, so more than their limit would only queue up behind it.
        jobsPerSecond: queriesPerSecond,
        handle: ({ id, saleId }) => voidSale(engine, acquirer, id, saleId),
      }),
    ];
  },
};
