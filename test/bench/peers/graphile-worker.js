// Batched inserts, a local queue, and batched completion.
import { Logger, makeWorkerUtils, run } from 'graphile-worker';
import { batched, DATABASE_URL, isWeb, normalize, serve, upsert } from './shared.js';

const options = { connectionString: DATABASE_URL, logger: new Logger(() => () => {}) };

if (isWeb) {
  const utils = await makeWorkerUtils(options);
  await utils.migrate();
  serve(batched((jobs) => utils.addJobs(jobs.map((payload) => ({ identifier: 'event', payload })))));
} else {
  const event = async (payload) => {
    await upsert([normalize(payload)]);
  };
  const worker = {
    concurrentJobs: 24,
    maxPoolSize: 25,
    localQueue: { size: 500 },
    completeJobBatchDelay: 0,
    failJobBatchDelay: 0,
  };
  await run({ ...options, taskList: { event }, preset: { worker } });
  console.log('worker is running');
}
