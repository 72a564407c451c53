import { freePort } from '../sandbox/stores/daemon.ts';
import { backUp, startPostgres, startRedis } from '../sandbox/stores/stores.ts';
import { STORIES, type StoryName } from '../sandbox/stories/stories.ts';
import { chatter, LOGIN, SHOP_TOKEN, SHORT_WATCH, startWorld, TEAM } from '../sandbox/world.ts';
import { openRuntime } from '../src/calls/runtime.ts';
import { migrate } from '../src/platform/db/migrate.ts';
import { createLog } from '../src/platform/log.ts';
import { startWeb } from '../src/web/server.ts';
import { poolFor, ROLE_NAMES } from '../workers/roles.ts';
import { isAskedFor, stopSignal } from '../workers/shutdown.ts';
import { startWorkers } from '../workers/start.ts';
import { exitCodeOf, printEnd } from './ending.ts';
import { narrate, narrateEvents } from './narrate.ts';
import { type Output, print } from './output.ts';
import { wire } from './wiring.ts';

export async function sandbox(options: Output & { play?: StoryName }): Promise<void> {
  const signalled = stopSignal();
  const cleanups: (() => Promise<void>)[] = [];
  try {
    await start(options, (cleanup) => cleanups.unshift(cleanup));
    const signal = await signalled;
    if (isAskedFor(signal)) return;
    process.exitCode = exitCodeOf(signal);
    printEnd({ cause: 'signal', signal, exitCode: process.exitCode });
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}

async function start(
  options: Output & { play?: StoryName },
  atEnd: (cleanup: () => Promise<void>) => void,
): Promise<void> {
  const postgres = await startPostgres();
  atEnd(postgres.remove);
  const redis = await startRedis();
  atEnd(redis.remove);
  const world = await startWorld();
  atEnd(world.stop);

  // Only these come from the environment, so that the sandbox can reach nothing but the developer's shop.
  const { LOCALE, LOG_LEVEL, PORT, CIELO_MERCHANT_ID } = process.env;
  // Beside a merchant id, the shop is a deployment's own. It would verify made-up payments, and ship them.
  const { SHOP_WEBHOOK_URL, SHOP_WEBHOOK_SECRET }: NodeJS.ProcessEnv = CIELO_MERCHANT_ID ? {} : process.env;
  const wiring = await wire({
    ...world.settings,
    ...SHORT_WATCH,
    ...TEAM,
    // Its quick sweep would make this 6 seconds, which a busy laptop can take.
    FLEET_STALLED_AFTER: '1m',
    STATEMENT_URL: `${world.cielo.files.url}/cielo03/{date}`,
    DATABASE_URL: postgres.url,
    REDIS_URL: redis.url,
    ...(SHOP_WEBHOOK_URL && { SHOP_WEBHOOK_URL }),
    ...(SHOP_WEBHOOK_SECRET && { SHOP_WEBHOOK_SECRET }),
    LOCALE,
    LOG_LEVEL: LOG_LEVEL || 'error',
    PORT: PORT || String(await freePort(3000)),
  });
  const { settings } = wiring;
  const log = createLog(settings.logLevel, process.stderr);
  await migrate(settings.database, log);

  const ctx = await openRuntime(wiring, { log, poolSize: 3 });
  atEnd(ctx.close);
  const web = await startWeb(ctx);
  atEnd(web.stop);
  const url = `http://127.0.0.1:${web.port}`;
  settings.web.publicUrl = url;
  world.pied.webhook.register(`${url}/webhooks/pied`);
  world.cielo.notificationUrl = `${url}/webhooks/cielo/${world.settings.CIELO_NOTIFICATION_SECRET}`;
  async function runWorkers(): Promise<() => Promise<void>> {
    const own = await openRuntime(wiring, { log, ...poolFor(ROLE_NAMES) });
    const http = SHOP_WEBHOOK_URL ? narrateEvents(own, options) : own.http;
    const workers = startWorkers({ ...own, http }, ROLE_NAMES);
    return () => workers.stop().then(own.close);
  }
  let stopWorkers = await runWorkers();
  atEnd(() => stopWorkers());
  atEnd(chatter(world));

  const webhookSecret = world.pied.webhook.secret;
  // The developer's own secret is not printed, nor the rest of their URL, which may hold one.
  const eventSecret = SHOP_WEBHOOK_SECRET ? undefined : world.settings.SHOP_WEBHOOK_SECRET;
  const events = SHOP_WEBHOOK_URL
    ? `to ${new URL(SHOP_WEBHOOK_URL).origin} (signed with ${eventSecret ?? 'your SHOP_WEBHOOK_SECRET'})`
    : 'set SHOP_WEBHOOK_URL, in a shell with no CIELO_MERCHANT_ID, to get them at your shop';
  const banner = [
    `Vigia's sandbox is running at ${url}. Ctrl-C stops it and deletes its data.`,
    `  Login       ${LOGIN.replace(':', ' / ')} (or viewer, orders or payments, to try a role)`,
    `  Console     ${url}/console`,
    `  Bull Board  ${url}/queues`,
    `  Webhook     ${url}/webhooks/pied (Bearer ${webhookSecret})`,
    `  Payments    ${url}/v1/payments (Bearer ${SHOP_TOKEN})`,
    `  Events      ${events}`,
    `  Statement   ${world.cielo.files.url}/portal.csv (the simulated acquirer's, to upload)`,
  ];
  print(options, { url, login: LOGIN, webhookSecret, apiToken: SHOP_TOKEN, eventSecret }, banner.join('\n'));
  const narrator = narrate(ctx, world, options);

  if (!options.play) return;
  const say = (line: string): void => print(options, { story: line }, `\n${line}`);
  const { signal } = ctx.stopping;
  async function backUpAll(): Promise<() => Promise<void>> {
    const restore = await backUp(postgres.url);
    return async () => {
      await stopWorkers();
      await narrator.across(restore);
      stopWorkers = await runWorkers();
    };
  }
  STORIES[options.play]({ ...world, url, say, signal, backUp: backUpAll }).catch((err: unknown) => {
    if (!signal.aborted) log.error({ err }, 'the story broke off');
  });
}
