import pg from 'pg';
import { describe, expect, inject } from 'vitest';
import { test } from '../support/fixtures.ts';
import { roundTripsPerOrder, roundTripsPerPayment, startRelay } from '../support/round-trips.ts';

describe.concurrent('round trips to Postgres', () => {
  test('are counted once for each statement, however long its answer, and not for connecting', async ({
    onTestFinished,
  }) => {
    const relay = await startRelay(inject('postgresUrl'));
    onTestFinished(relay.stop);
    const client = new pg.Client(relay.url);
    await client.connect();
    await client.query('begin');
    // Spans many packets, and is all the letter that marks the message being counted.
    await client.query("select repeat('Z', $1)", [500_000]);
    await client.query('commit');
    await client.end();
    expect(relay.count()).toBe(3);
  });

  test('are at most 20 for an order that is fetched, looked up, inserted and read back', async () => {
    const { perOrder, calls } = await roundTripsPerOrder(inject('postgresUrl'), 30);
    // The read-back looks for the order, and then for a code that cannot exist.
    expect(calls).toEqual({ fetches: 30, lookups: 90, inserts: 30 });
    expect(perOrder).toBeLessThanOrEqual(20);
  });

  test('are at most 10 for a payment that reserves stock and is waited for', async () => {
    expect(await roundTripsPerPayment(inject('postgresUrl'), 40)).toBeLessThanOrEqual(10);
  });
});
