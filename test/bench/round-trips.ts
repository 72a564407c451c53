import { startPostgres } from '../../sandbox/stores/stores.ts';
import { prepareTemplate } from '../support/databases.ts';
import { roundTripsPerOrder } from '../support/round-trips.ts';
import { must, round, target } from './measure.ts';

const ORDERS = 100;

/** A hosted Postgres is a network away, so there the count of round trips is much of an order's time. */
export async function roundTrips() {
  const postgres = await startPostgres();
  try {
    await prepareTemplate(postgres.url);
    const { perOrder, calls } = await roundTripsPerOrder(postgres.url, ORDERS);
    must(
      calls.fetches === ORDERS && calls.inserts === ORDERS && calls.lookups === 3 * ORDERS,
      `each of ${ORDERS} orders is fetched, looked up, inserted and read back once`,
    );
    target(perOrder <= 20, `at most 20 round trips to Postgres for an order: ${round(perOrder, 1)}`);
  } finally {
    await postgres.remove();
  }
}
