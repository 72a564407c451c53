import { test as base, inject } from 'vitest';
import { freePort } from '../../sandbox/stores/daemon.ts';
import { clientOf } from '../support/client.ts';
import { startCluster } from '../support/cluster.ts';
import { createDatabase } from '../support/databases.ts';
import { eventually } from '../support/eventually.ts';
import { UP, VIGIA, vigia } from '../support/processes.ts';
import { deliverOrder, takePayment } from './traffic.ts';

// Roomy, so that on a busy machine nothing times out or is throttled unless a test makes it so.
const SETTINGS = {
  ERP_TIMEOUT: '8s',
  CIELO_TIMEOUT: '8s',
  PIED_TIMEOUT: '8s',
  PAYMENT_DEADLINE: '10m',
  ORDER_STUCK_AFTER: '10m',
  CIELO_QUERY_RATE_LIMIT: '200',
  SWEEP_INTERVAL: '500ms',
  FLEET_STALLED_AFTER: '10m',
  PIED_WATCHDOG_INTERVAL: '1s',
};

/** A new database with a release's schema. */
export const databaseOf = ({ template }) => createDatabase(inject('postgresUrl'), template);

/**
 * Stores with a release's schema, and two sides that can run on them: `released` and `current`.
 * With `ownsPostgres` it has a server that the test may stop.
 */
export async function startDeployment(release, { ownsPostgres = false } = {}) {
  const cluster = await startCluster({
    databaseUrl: ownsPostgres ? undefined : await databaseOf(release),
    types: [],
    env: SETTINGS,
    program: release.program,
    keep: Infinity,
  });
  cluster.cielo.queryLimit = Infinity;
  return {
    ...cluster,
    released: await sideOf(cluster, release.program),
    current: await sideOf(cluster, VIGIA),
    /** The same release under other settings. */
    releasedWith: (env) => sideOf(cluster, release.program, env),
  };
}

/** One program's processes, and a client of its web. */
async function sideOf(cluster, program, env) {
  const PORT = String(await freePort());
  const processes = [];
  const ofTypes = (types) => processes.filter(({ type }) => types.length === 0 || types.includes(type));
  return {
    ...clientOf(`http://127.0.0.1:${PORT}`, cluster),
    migrate: () => cluster.migrate(program),
    vigia: (...args) => vigia(args, cluster.env, program),
    start: (...types) =>
      Promise.all(
        types.map((type) => {
          const running = cluster.spawn(type, { ...env, PORT }, program);
          processes.push(running);
          return running.printed(UP);
        }),
      ),
    /** Kills the processes of these types, or all. */
    kill: (...types) => Promise.all(ofTypes(types).map(({ kill }) => kill())),
    /** The whole lines logged so far by the processes of these types, or by all. */
    logs: (...types) =>
      ofTypes(types).flatMap(({ stdout }) =>
        stdout
          .split('\n')
          .slice(0, -1)
          .map((line) => JSON.parse(line)),
      ),
  };
}

/** Starts the release's web and these workers, and points PIED's webhook at it. */
export async function runRelease({ released, pied }, ...workers) {
  await released.start('web', ...workers);
  pied.webhook.register(`${released.url}/webhooks/pied`);
  // What the first poll sees paid is the old backlog, so a test begins after it.
  await eventually(async () => Boolean((await released.get('/v1/status')).lastPollAt));
}

/** `run` gives a deployment in which the release's web and workers have each been at work. */
export const test = base.extend({
  async run({ onTestFinished }, use) {
    await use(async (release, workers = ['worker']) => {
      const deployment = await startDeployment(release);
      onTestFinished(deployment.stop);
      await runRelease(deployment, ...workers);
      // The release then holds connections that have used the old schema, and inquiries have their controls.
      await Promise.all([deliverOrder(deployment.released), takePayment(deployment.released)]);
      return deployment;
    });
  },
});

/** The roles that make unsafe calls, and the others. A test that stops only the first runs each as a process. */
export const [CALLERS, OTHER_ROLES] = ['dispatch payments', 'normalize upsert pied scheduler'];

/** The steps of docs/operating/deployment.md, all but the last: the test starts the workers. */
export async function upgrade({ released, current }) {
  await released.kill('worker', CALLERS, OTHER_ROLES);
  await current.migrate();
  await current.start('web');
  await released.kill();
}
