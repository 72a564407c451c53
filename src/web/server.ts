import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { startSelfWatch } from '../health/fleet/self-watch.ts';
import { openIngress } from '../orders/inbox/ingress.ts';
import { closeWithConnection } from '../platform/http/response.ts';
import { strayRolesWarning } from '../platform/people.ts';
import { SECOND } from '../platform/time.ts';
import type { Runtime } from '../ports/runtime.ts';
import { endSessionsOfRemoved } from './access/sessions.ts';
import { createApp } from './app.ts';
import { webhookRoute } from './webhook.ts';

interface Web {
  port: number;
  /** Hands over its security codes, takes no new connection, and ends once the requests under way are answered. */
  stop: () => Promise<void>;
}

export const WEB_POOL_SIZE = 3;

export async function startWeb(ctx: Runtime, startWatch = startSelfWatch): Promise<Web> {
  const ingress = openIngress(ctx);
  // Longer than a load balancer keeps an idle connection, so that it never writes to a closing one.
  const server = createServer({ keepAliveTimeout: 95 * SECOND });
  const [webhook, app] = [webhookRoute(ctx, ingress), createApp(ctx, ingress, server)];
  server.on('request', (request, response) => {
    closeWithConnection(request, response);
    if (!webhook(request, response)) app(request, response);
  });
  await once(server.listen(ctx.settings.web.port, ctx.settings.web.host), 'listening');
  const { port } = server.address() as AddressInfo;
  const selfWatch = startWatch(ctx, ['web']);
  ctx.log.info({ port }, 'web is listening');
  const strayRoles = strayRolesWarning(ctx.settings.web);
  if (strayRoles) ctx.log.warn(strayRoles);
  // Not awaited, since web starts with Postgres down.
  endSessionsOfRemoved(ctx).catch((err: unknown) =>
    ctx.log.debug({ err }, 'left old sessions for the next start'),
  );

  async function stop(): Promise<void> {
    // Before the port closes, so that this wait makes no webhook miss.
    await ctx.securityCodes.drain();
    // Requests that are only waiting for an outcome are answered now.
    ctx.stopping.abort();
    const closed = once(server.close(), 'close');
    server.prependListener('request', (_, response) => response.setHeader('Connection', 'close'));
    const reaper = setInterval(() => server.closeIdleConnections(), 50);
    await closed;
    clearInterval(reaper);
    await Promise.all([ingress.close(), selfWatch.stop()]);
  }

  return { port, stop };
}
