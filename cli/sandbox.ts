import { freePort } from '../sandbox/stores/daemon.ts';
import { startPostgres, startRedis } from '../sandbox/stores/stores.ts';
import { STORIES, type StoryName } from '../sandbox/stories/stories.ts';
import { chatter, LOGIN, SHOP_TOKEN, SHORT_WATCH, startWorld } from '../sandbox/world.ts';
import { openContext } from '../src/platform/context.ts';
import { createLog } from '../src/platform/log.ts';
import { migrate } from '../src/platform/migrate.ts';
import { loadSettings } from '../src/platform/settings.ts';
import { startWeb } from '../src/web/server.ts';
import { poolSizeFor, ROLE_NAMES } from '../workers/roles.ts';
import { stopSignal } from '../workers/shutdown.ts';
import { startWorkers } from '../workers/start.ts';
import { narrate } from './narrate.ts';
import { type Output, print } from './output.ts';

export async function sandbox(options: Output & { play?: StoryName }): Promise<void> {
  const signalled = stopSignal();
  const cleanups: (() => Promise<void>)[] = [];
  try {
    await start(options, (cleanup) => cleanups.unshift(cleanup));
    await signalled;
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

  // Only these three come from the environment, so that the sandbox can reach nothing real.
  const { LOCALE, LOG_LEVEL, PORT } = process.env;
  const settings = loadSettings({
    ...world.settings,
    ...SHORT_WATCH,
    STATEMENT_URL: `${world.cielo.files.url}/cielo03/{date}`,
    DATABASE_URL: postgres.url,
    REDIS_URL: redis.url,
    LOCALE,
    LOG_LEVEL: LOG_LEVEL || 'error',
    PORT: PORT || String(await freePort(3000)),
  });
  const log = createLog(settings.logLevel, process.stderr);
  await migrate(settings.database, log);

  const ctx = await openContext(settings, { log, poolSize: poolSizeFor(ROLE_NAMES) });
  atEnd(ctx.close);
  const web = await startWeb(ctx);
  atEnd(web.stop);
  const url = `http://127.0.0.1:${web.port}`;
  settings.web.publicUrl = url;
  world.pied.webhook.register(`${url}/webhooks/pied`);
  atEnd(startWorkers(ctx, ROLE_NAMES).stop);
  atEnd(chatter(world));

  const webhookSecret = world.pied.webhook.secret;
  const banner = [
    `Vigia's sandbox is running at ${url}. Ctrl-C stops it and deletes its data.`,
    `  Login       ${LOGIN.replace(':', ' / ')}`,
    `  Console     ${url}/console`,
    `  Bull Board  ${url}/queues`,
    `  Webhook     ${url}/webhooks/pied (Bearer ${webhookSecret})`,
    `  Payments    ${url}/v1/payments (Bearer ${SHOP_TOKEN})`,
    `  Statement   ${world.cielo.files.url}/portal.csv (the simulated acquirer's, to upload)`,
  ];
  print(options, { url, login: LOGIN, webhookSecret, apiToken: SHOP_TOKEN }, banner.join('\n'));
  narrate(ctx, world, options);

  if (!options.play) return;
  const say = (line: string): void => print(options, { story: line }, `\n${line}`);
  const { signal } = ctx.stopping;
  STORIES[options.play]({ ...world, url, say, signal }).catch((err: unknown) => {
    if (!signal.aborted) log.error({ err }, 'the story broke off');
  });
}
