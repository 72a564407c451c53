import express, { type RequestHandler } from 'express';
import { Problem } from '../platform/problem.ts';
import type { Ingress } from './ingress.ts';

const MAX_BODY_BYTES = 1024 * 1024;
const NO_BYTES = Buffer.alloc(0);

/** Keeps the raw bytes and answers. It parses nothing: whatever is wrong with a body is found later. */
export function webhookHandlers(ingress: Ingress): RequestHandler[] {
  return [
    express.raw({ type: (): boolean => true, limit: MAX_BODY_BYTES }),
    async (request, response): Promise<void> => {
      if (!(await ingress.keep((request.body as Buffer | undefined) ?? NO_BYTES))) {
        throw new Problem(503, 'unavailable', 'The event could not be stored. Send it again.');
      }
      response.end();
    },
  ];
}
