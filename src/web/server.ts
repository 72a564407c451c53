import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { openIngress } from '../inbox/ingress.ts';
import type { Context } from '../platform/context.ts';
import { SECOND } from '../platform/time.ts';
import { createApp } from './app.ts';
import { webhookRoute } from './webhook.ts';

export interface Web {
  port: number;
  /** Takes no new connection, and ends once the requests under way are answered. */
  stop: () => Promise<void>;
}

export const WEB_POOL_SIZE = 3;

export async function startWeb(ctx: Context): Promise<Web> {
  const ingress = openIngress(ctx);
  const [webhook, app] = [webhookRoute(ctx, ingress), createApp(ctx, ingress)];
  // Longer than a load balancer keeps an idle connection, so that it never writes to a closing one.
  const server = createServer({ keepAliveTimeout: 95 * SECOND }, (request, response) => {
    if (!webhook(request, response)) app(request, response);
  });
  await once(server.listen(ctx.settings.web.port, ctx.settings.web.host), 'listening');
  const { port } = server.address() as AddressInfo;
  ctx.log.info({ port }, 'web is listening');

  async function stop(): Promise<void> {
    const closed = once(server.close(), 'close');
    server.prependListener('request', (_, response) => response.setHeader('Connection', 'close'));
    const reaper = setInterval(() => server.closeIdleConnections(), 50);
    await closed;
    clearInterval(reaper);
    await ingress.close();
  }

  return { port, stop };
}
