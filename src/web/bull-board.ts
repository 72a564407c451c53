import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { ExpressAdapter } from '@bull-board/express';
import type { RequestHandler } from 'express';
import { QUEUE_DESCRIPTIONS, QUEUE_NAMES } from '../../queues/names.ts';
import type { Queues } from '../../queues/producer.ts';
import type { Log } from '../platform/log.ts';

export function bullBoard(queues: Queues, basePath: string): RequestHandler {
  const serverAdapter = new ExpressAdapter().setBasePath(basePath);
  createBullBoard({
    serverAdapter,
    queues: QUEUE_NAMES.map(
      (name) =>
        // Every other job can be lost without harm. A spooled webhook is the only copy.
        new BullMQAdapter(queues[name], {
          description: QUEUE_DESCRIPTIONS[name],
          readOnlyMode: name === 'spool',
        }),
    ),
    options: { uiConfig: { boardTitle: 'Vigia', miscLinks: [{ text: 'Console', url: '/console' }] } },
  });
  return serverAdapter.getRouter() as RequestHandler;
}

/** Bull Board asks for no reason, and changes no order or payment. Who did what there is logged. */
export function logWrites(log: Log): RequestHandler {
  return ({ method, path }, response, next) => {
    if (method !== 'GET' && method !== 'HEAD')
      log.info({ operator: response.locals.caller as string, method, path }, 'Bull Board action');
    next();
  };
}
