import type { IncomingMessage, ServerResponse } from 'node:http';
import { unescape } from 'node:querystring';
import express from 'express';
import type { Ingress } from '../inbox/ingress.ts';
import type { Context } from '../platform/context.ts';
import { Problem } from '../platform/problem.ts';
import { piedGuard } from './auth.ts';
import { sendProblem, toProblem } from './errors.ts';

const PATH = /^\/webhooks\/pied(?:\/([^/?]+))?\/?(?:\?|$)/i;
const MAX_BODY_BYTES = 1024 * 1024;
const NO_BYTES = Buffer.alloc(0);

/** Gives whether the request was its own. */
export type WebhookRoute = (
  request: IncomingMessage & { body?: Buffer },
  response: ServerResponse,
) => boolean;

/**
 * Checks the secret, keeps the raw bytes and answers. It parses nothing, and stands in front of Express,
 * whose routing costs more than the write: PIED switches off a webhook that answers slowly.
 */
export function webhookRoute({ settings, log }: Context, ingress: Ingress): WebhookRoute {
  const isPied = piedGuard(settings);
  const readBody = express.raw({ type: () => true, limit: MAX_BODY_BYTES });

  return (request, response) => {
    const match = request.method === 'POST' && PATH.exec(request.url ?? '');
    if (!match) return false;

    async function keep(error?: unknown): Promise<void> {
      if (error) sendProblem(response, toProblem(error, log));
      else if (await ingress.keep(request.body ?? NO_BYTES)) response.end();
      else
        sendProblem(
          response,
          new Problem(503, 'unavailable', 'The event could not be stored. Send it again.'),
        );
    }

    if (isPied(request, match[1] && unescape(match[1])))
      readBody(request, response, (error) => void keep(error));
    else sendProblem(response, new Problem(401, 'unauthorized', 'The webhook secret is missing or wrong.'));
    return true;
  };
}
