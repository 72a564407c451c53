// The peers read events with Vigia's own parser and keep one row for each order. They keep no inbox, history or cases.
import { createServer } from 'node:http';
import express from 'express';
import pg from 'pg';
import { readEvent } from '../../../dist/src/adapters/pied/events.js';

export const { DATABASE_URL, REDIS_URL, ERP_URL, ERP_TOKEN, PORT } = process.env;
export const isWeb = process.argv[2] === 'web';
export const pool = new pg.Pool({ connectionString: DATABASE_URL, max: 10 });

/** With no routing, since Vigia's webhook has none. */
export function serve(keep) {
  const readBody = express.raw({ type: () => true, limit: '1mb' });
  createServer((request, response) =>
    readBody(request, response, () => void keep(request.body).then(() => response.end())),
  ).listen(PORT, '127.0.0.1', () => console.log('web is listening'));
}

/** Events that arrive during a write share the next one, as they do in Vigia. */
export function batched(write) {
  let [next, writing] = [undefined, Promise.resolve()];
  return (body) => {
    if (!next) {
      const jobs = [];
      writing = writing.then(() => {
        next = undefined;
        return write(jobs);
      });
      next = { jobs, written: writing };
    }
    next.jobs.push({ text: body.toString() });
    return next.written;
  };
}

export function normalize({ text }) {
  const { code, lastUpdate, paid, content } = readEvent(
    { id: '', source: 'webhook', receivedAt: new Date(), body: Buffer.from(text) },
    'UTC',
  ).observation;
  return { code, version: lastUpdate, paid, content, cents: content.totalCents };
}

export function upsert(orders) {
  return pool.query(
    `insert into orders select distinct on (code) * from json_populate_recordset(null::orders, $1) order by code, version desc
    on conflict (code) do update set version = excluded.version, paid = excluded.paid, content = excluded.content, cents = excluded.cents
    where orders.version < excluded.version`,
    [JSON.stringify(orders)],
  );
}
