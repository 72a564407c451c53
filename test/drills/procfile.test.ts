import { readFileSync } from 'node:fs';
import { expect, inject, test } from 'vitest';
import { freePort } from '../../sandbox/stores/daemon.ts';
import { startRedis } from '../../sandbox/stores/stores.ts';
import { startWorld } from '../../sandbox/world.ts';
import { ROLE_NAMES } from '../../workers/roles.ts';
import { clientOf } from '../support/client.ts';
import { createDatabase } from '../support/databases.ts';
import { launch, UP } from '../support/processes.ts';

const lines = readFileSync('Procfile', 'utf8').trim().split('\n');
const PROCFILE = Object.fromEntries(lines.map((line) => line.split(': ')));

test.for([
  ['one process of each role', ROLE_NAMES],
  ['the all-in-one worker', ['worker']],
])(
  "the Procfile's own lines deliver an order with %s, and stop cleanly",
  async ([, types], { onTestFinished }) => {
    const [world, redis] = await Promise.all([startWorld(), startRedis()]);
    onTestFinished(() => Promise.all([world.stop(), redis.remove()]));
    const env = {
      ...world.settings,
      DATABASE_URL: await createDatabase(inject('postgresUrl'), 'template0'),
      REDIS_URL: redis.url,
      PORT: String(await freePort()),
    };
    const run = (type) => {
      const running = launch('sh', ['-c', `exec ${PROCFILE[type]}`], env);
      onTestFinished(running.kill);
      return running;
    };

    const releases = [run('release'), run('release')];
    expect(await Promise.all(releases.map(({ exited }) => exited))).toEqual([0, 0]);
    expect(releases.filter(({ stdout }) => stdout.includes('Applied'))).toHaveLength(1);

    const processes = await Promise.all(['web'].concat(types).map((type) => run(type).printed(UP)));
    const client = clientOf(`http://127.0.0.1:${env.PORT}`, world);
    world.pied.webhook.register(`${client.url}/webhooks/pied`);
    await world.pied.pay('260082900');
    await client.orderReaches('260082900', 'delivered');
    expect(world.erp.ledger).toHaveLength(1);

    for (const running of processes) running.signal('SIGTERM');
    for (const running of processes) {
      expect([await running.exited, running.stderr]).toEqual([0, '']);
      expect(
        running.stdout
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line).msg)
          .at(-1),
      ).toBe('stopped');
    }
  },
);
