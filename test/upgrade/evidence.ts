import { Queue } from 'bullmq';
import { parse } from 'csv-parse/sync';
import { Redis } from 'ioredis';

const VOID_GAP = 5000;

export const callsOf = (cielo, kind, { requestId }) =>
  cielo.calls.filter((call) => call.kind === kind && call.key === requestId);

/** The voids that reached the acquirer less than five seconds after the one before. */
export function hastyVoids(cielo) {
  const voids = cielo.calls.filter(({ kind }) => kind === 'void');
  return voids.flatMap(({ key, at }, index) => {
    const before = voids.slice(0, index).findLast((call) => call.key === key);
    return before && at - before.at < VOID_GAP ? [`${key} after ${at - before.at} ms`] : [];
  });
}

export const standingSalesOf = (cielo, { requestId }) =>
  cielo.standing().filter(({ merchantOrderId }) => merchantOrderId === requestId);

export const lastToldOf = (shop, { id }) =>
  shop.received.findLast(({ json }) => json.data.id === id)?.json.data.state;

/** The report's rows, each by its headings. */
export async function wrongfulCharges(side) {
  const { status, text } = await side.request('GET', '/v1/reports/wrongful-charges.csv');
  if (status !== 200) throw new Error(`The report answered ${status}: ${text}`);
  return parse(text, { bom: true, columns: true, delimiter: ';' });
}

const SQLSTATE = /^(\d[\dA-Z]|P0|XX)[\dA-Z]{3}$/;

/** Errors, and whatever Postgres refused at any level: a write that is tried again logs only a warning. */
export const errorsOf = (...sides) =>
  sides
    .flatMap((side) => side.logs())
    .filter(({ level, err }) => ['error', 'fatal'].includes(level) || SQLSTATE.test(err?.code ?? ''));

/** The data of a queue's jobs that are in these states, as text. */
export async function jobsIn(redis, name, ...states) {
  const connection = new Redis(redis.url);
  const queue = new Queue(name, { connection });
  try {
    return JSON.stringify((await queue.getJobs(states)).map((job) => job?.data));
  } finally {
    await queue.close();
    connection.disconnect();
  }
}
