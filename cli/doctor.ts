import { openHttp } from '../src/calls/http.ts';
import { orNothing } from '../src/health/doctor/check.ts';
import { examine } from '../src/health/doctor/doctor.ts';
import { realSleep } from '../src/platform/clock.ts';
import { openDatabase } from '../src/platform/db/database.ts';
import { createLog } from '../src/platform/log.ts';
import { readDoubt } from '../src/platform/ownership.ts';
import { connectRedis } from '../src/platform/redis.ts';
import { type Output, print } from './output.ts';
import { wire } from './wiring.ts';

export async function doctor(output: Output & { testAlert?: boolean }): Promise<void> {
  const { settings, systems, features } = await wire(process.env);
  const log = createLog('silent');
  const db = openDatabase(settings.database, log, { size: 2 });
  const redis = await connectRedis(settings.redis, log);
  redis.doubt = await orNothing(readDoubt({ db, redis, settings }));
  const found = await examine(
    {
      settings,
      systems,
      features,
      db,
      redis,
      http: openHttp(),
      log,
      now: () => new Date(),
      sleep: realSleep,
      stopping: new AbortController(),
    },
    output.testAlert,
  );

  const checks = [{ name: 'Settings', status: 'ok', detail: 'are valid' }, ...found];
  const failed = checks.filter(({ status }) => status === 'fail').map(({ name }) => name);
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.map(
    ({ name, status, detail }) => `${status.padEnd(5)} ${name.padEnd(width)}  ${detail}`,
  );
  print(output, { ok: failed.length === 0, checks }, lines.join('\n'));
  if (failed.length > 0) throw new Error(`These checks failed: ${failed.join(', ')}`);
}
