// One job for each event, through three queues.
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { request } from 'undici';
import { ERP_TOKEN, ERP_URL, isWeb, normalize, pool, REDIS_URL, serve, upsert } from './shared.js';

const connection = new Redis(REDIS_URL, { maxRetriesPerRequest: null });
const defaultJobOptions = { removeOnComplete: true, attempts: 3 };
const [toNormalize, toUpsert, toDispatch] = ['normalize', 'upsert', 'dispatch'].map(
  (name) => new Queue(name, { connection, defaultJobOptions }),
);

const stages = {
  normalize: ({ data }) => toUpsert.add('order', normalize(data)),
  async upsert({ data }) {
    await upsert([data]);
    if (data.paid) await toDispatch.add('order', data);
  },
  async dispatch({ data: { code, content } }) {
    const { body } = await request(ERP_URL, {
      method: 'POST',
      headers: { authorization: `Bearer ${ERP_TOKEN}` },
      body: JSON.stringify({ code, ...content }),
    });
    await body.dump();
    await pool.query('update orders set delivered = true where code = $1', [code]);
  },
};

if (isWeb) serve((body) => toNormalize.add('event', { text: body.toString() }));
else {
  const name = process.argv[2];
  const work = async (job) => {
    await stages[name](job);
  };
  await new Worker(name, work, { connection, concurrency: 100 }).waitUntilReady();
  console.log('worker is running');
}
