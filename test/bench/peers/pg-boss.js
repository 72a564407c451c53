// Batched inserts, and batched work at the shortest polling interval that it allows.
import PgBoss from 'pg-boss';
import { batched, DATABASE_URL, isWeb, normalize, serve, upsert } from './shared.js';

const boss = await new PgBoss(DATABASE_URL).start();
await boss.createQueue('events');

if (isWeb) serve(batched((jobs) => boss.insert(jobs.map((data) => ({ name: 'events', data })))));
else {
  const work = async (jobs) => {
    await upsert(jobs.map(({ data }) => normalize(data)));
  };
  for (let loop = 0; loop < 4; loop++)
    await boss.work('events', { batchSize: 1000, pollingIntervalSeconds: 0.5 }, work);
  console.log('worker is running');
}
