import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { ExpressAdapter } from '@bull-board/express';
import type { RequestHandler } from 'express';
import { QUEUE_DESCRIPTIONS, QUEUE_NAMES } from '../../queues/names.ts';
import type { Queues } from '../../queues/producer.ts';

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
    options: { uiConfig: { boardTitle: 'Vigia' } },
  });
  return serverAdapter.getRouter() as RequestHandler;
}
