import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { paymentBody } from './client.ts';
import { query } from './databases.ts';
import { eventually } from './eventually.ts';
import { startLiveFleet } from './live-fleet.ts';
import { inParallel } from './load.ts';

// Each message from Postgres is a letter, then a length that counts itself, then the rest.
const HEADER_BYTES = 5;
const READY_FOR_QUERY = 'Z'.charCodeAt(0);

/** Reads what Postgres sends on one connection, which must not be encrypted. */
function onEachReady(heard) {
  let unread = Buffer.alloc(0);
  return (chunk) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= HEADER_BYTES && unread.length > unread.readUInt32BE(1)) {
      if (unread[0] === READY_FOR_QUERY) heard();
      unread = unread.subarray(1 + unread.readUInt32BE(1));
    }
  };
}

const withHost = (url, host) => Object.assign(new URL(url), { host }).href;

/** A relay on loopback in front of Postgres. Every round trip ends in one ReadyForQuery, which it counts. */
export async function startRelay(postgresUrl) {
  const { host, hostname, port } = new URL(postgresUrl);
  const sockets = new Set();
  let count = 0;

  const server = createServer({ noDelay: true }, (client) => {
    const postgres = connect({ host: hostname, port: Number(port), noDelay: true });
    // The first one only ends the connection's start-up.
    let hasStarted = false;
    postgres.on(
      'data',
      onEachReady(() => {
        if (hasStarted) count++;
        hasStarted = true;
      }),
    );
    for (const [from, to] of [
      [client, postgres],
      [postgres, client],
    ]) {
      sockets.add(from);
      from.on('error', () => to.destroy()).on('close', () => sockets.delete(from));
      from.pipe(to);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: withHost(postgresUrl, `127.0.0.1:${server.address().port}`),
    /** The same database, reached without being counted. */
    around: (url) => withHost(url, host),
    count: () => count,
    async stop() {
      const closed = once(server.close(), 'close');
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}

// Blank is the default. The sandbox's short timings would bring follow-up work into the count.
export const PRODUCTION_TIMINGS = {
  PIED_API_BUDGET: '',
  PIED_TIMEOUT: '',
  ERP_TIMEOUT: '',
  ORDER_STUCK_AFTER: '',
  INQUIRY_GRACE: '',
  CIELO_TIMEOUT: '',
  PAYMENT_DEADLINE: '',
  SWEEP_INTERVAL: '',
};

/**
 * The scheduler does not run, since a sweep costs the same however many records there are. The self-watch does, and adds
 * a little.
 */
async function withCountedFleet(postgresUrl, env, use) {
  const relay = await startRelay(postgresUrl);
  let fleet;
  try {
    const options = { env: { ...PRODUCTION_TIMINGS, ...env }, without: ['scheduler'] };
    fleet = await startLiveFleet({ postgresUrl: relay.url, ...options });
    return await use(fleet, relay);
  } finally {
    await fleet?.stop();
    await relay.stop();
  }
}

/** What an order costs when it shares no batch: one thin paid webhook, a fetch, a lookup, an insert and a read-back. */
export function roundTripsPerOrder(postgresUrl, orders) {
  // The read-back, which is counted, comes at once.
  return withCountedFleet(postgresUrl, { ERP_INQUIRY_GRACE: '300ms' }, async (fleet, relay) => {
    const databaseUrl = relay.around(fleet.env.DATABASE_URL);
    let before;
    // One more goes first, to open the connections.
    for (let index = -1; index < orders; index++) {
      if (index === 0) {
        await fleet.idle();
        for (const { calls } of [fleet.pied, fleet.erp]) calls.length = 0;
        before = relay.count();
      }
      const code = String(270_100_000 + index);
      await fleet.pied.pay(code);
      await eventually(() => fleet.erp.entriesOf(code).length > 0);
      await eventually(async () => {
        const readBack = "select from calls where subject = $1 and verdict = 'found'";
        return (await query(databaseUrl, readBack, [code])).length === 1;
      });
    }
    await fleet.idle();
    const callsOf = (kind) => fleet.erp.calls.filter((call) => call.kind === kind).length;
    return {
      perOrder: (relay.count() - before) / orders,
      calls: { fetches: fleet.pied.calls.length, lookups: callsOf('lookup'), inserts: callsOf('insert') },
    };
  });
}

/** What a checkout costs that reserves stock, and waits 300 ms for its outcome. */
export function roundTripsPerPayment(postgresUrl, payments) {
  const env = { SHOP_WEBHOOK_URL: '', SHOP_WEBHOOK_SECRET: '' };
  return withCountedFleet(postgresUrl, env, async (fleet, relay) => {
    fleet.cielo.saleFaults.always({ after: 300 });
    await fleet.stock('KIT', 2 * payments);
    async function pay() {
      const body = paymentBody('approved', { items: [{ sku: 'KIT', quantity: 1 }] });
      const headers = { 'idempotency-key': body.purchaseId, prefer: 'wait=20' };
      const { json } = await fleet.asShop('POST', '/v1/payments', body, headers);
      if (json.state !== 'confirmed') throw new Error(`A payment is ${json.state}`);
    }
    // These open the connections.
    await inParallel(10, 10, pay);
    const before = relay.count();
    await inParallel(payments, 10, pay);
    return (relay.count() - before) / payments;
  });
}
