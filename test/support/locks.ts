import pg from 'pg';

const KEYS = { orders: 'code', payments: 'id', breakers: 'name' };

/** Holds a statement's locks, as a forgotten psql would, until the test ends. Gives the function that frees them sooner. */
export async function holdLocks({ onTestFinished }, fleet, statement, values) {
  const client = new pg.Client(fleet.env.DATABASE_URL);
  await client.connect();
  const free = () => client.end();
  onTestFinished(free);
  await client.query('begin');
  await client.query(statement, values);
  return free;
}

export const lockRow = (context, fleet, table, key) =>
  holdLocks(context, fleet, `select from ${table} where ${KEYS[table]} = $1 for update`, [key]);

/** How many of the fleet's statements are waiting for a lock. */
export async function lockWaiters(fleet) {
  const waiting = await fleet.sql(
    "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'",
  );
  return waiting.length;
}
