import { readFileSync } from 'node:fs';
import { Kysely, PostgresAdapter, PostgresQueryCompiler } from 'kysely';
import { ROOT } from '../support/processes.ts';

// Stands for what lies under `web`, so that payments enter through the product's own accept.ts. Each statement that
// it sends is answered from the rows in memory. One that is not listed here fails the run.

const ENDED = ['declined', 'cancelled', 'refunded'];

/** Each column of `payments`, with its default and whether it is JSON. */
const COLUMNS = [
  ...readFileSync(`${ROOT}docs/schema.sql`, 'utf8')
    .match(/^CREATE TABLE payments \(.*?^\);/ms)[0]
    .matchAll(/^ +([a-z_]+) (\w+)(?:.* DEFAULT (\w+))?/gm),
].map(([, column, type, preset = 'null']) => ({
  field: column.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
  isJson: type === 'json',
  preset: JSON.parse(preset),
}));

/** Gives the function that posts a payment. That one gives `{payment, isNew}`, or `{refusal}`. */
export function createWeb(world, payments, acquirer) {
  const { product, settings, clock, network, forgottenSales } = world;
  const all = () => [...payments.rows.values()];

  function insertPayment({ query }, onCommit) {
    const [{ values }] = query.values.values;
    const given = Object.fromEntries(query.columns.map(({ column }, at) => [column.name, values[at].value]));
    const row = { sales: [], refunds: [] };
    for (const { field, isJson, preset } of COLUMNS)
      row[field] = isJson ? JSON.parse(given[field] ?? 'null') : (given[field] ?? preset);
    // These two are worked out by SQL. Nobody closes the rewind's case here.
    Object.assign(row, { asksFirst: world.counts.rewinds > 0, rewound: forgottenSales.has(row.id) });
    row.call = product.due(product.noCall('sale', row.id), clock.now());
    onCommit.push(() => {
      payments.rows.set(row.id, row);
      payments.change(row.id, (payment) => payment);
    });
    return [row];
  }

  const statements = {
    'where idempotency_key =': ({ parameters: [key, purchaseId] }) =>
      all()
        .filter(
          (row) =>
            row.idempotencyKey === key || (row.purchaseId === purchaseId && !ENDED.includes(row.state)),
        )
        .toReversed()
        .map((row) => ({ ...row, call: [row.call, ...row.refunds.map(({ call }) => call)] })),
    'insert into "payments"': insertPayment,
    'select * from "forgottenSales" where "purchaseId" =': ({ parameters: [purchaseId] }) =>
      [...forgottenSales.values()].filter((sale) => sale.purchaseId === purchaseId),
    'delete from "forgottenSales" where "paymentId" =': ({ parameters: [id] }, onCommit) => {
      onCommit.push(() => forgottenSales.delete(id));
      return [];
    },
    'as key, sent_at as written_at': ({ parameters: [time] }) =>
      [payments.newestWrittenBy(time)].filter(Boolean),
    'insert into history': () => [],
    'update cases': () => [],
  };

  function connect() {
    const onCommit = [];
    async function executeQuery(statement) {
      const known = Object.keys(statements).find((text) => statement.sql.includes(text));
      if (!known) throw new Error(`a statement that is not simulated: ${statement.sql}`);
      return { rows: statements[known](statement, onCommit) };
    }
    return { onCommit, executeQuery };
  }

  const nothing = async () => {};
  const driver = {
    init: nothing,
    acquireConnection: async () => connect(),
    beginTransaction: nothing,
    async commitTransaction({ onCommit }) {
      for (const write of onCommit) write();
    },
    rollbackTransaction: nothing,
    releaseConnection: nothing,
  };
  const { timeout } = acquirer.limits.query;
  const ctx = {
    settings,
    now: clock.now,
    db: new Kysely({
      dialect: {
        createDriver: () => driver,
        createAdapter: () => new PostgresAdapter(),
        createQueryCompiler: () => new PostgresQueryCompiler(),
      },
    }),
    poolSize: 5,
    // No sign of a rewind, which rewind.ts notices in its stead, and no control that another process has checked.
    redis: { lrange: async () => [], get: async () => null, set: nothing },
    http: { call: (request) => network(request, { writeBy: Infinity, endBy: clock.time() + timeout }) },
    systems: { acquirer },
    stopping: new AbortController(),
    nudge() {},
    log: { info() {}, warn: ({ err }) => err && world.fail(`web warned: ${err.stack}`) },
  };

  return (key, body) =>
    product.acceptPayment(ctx, key, product.paymentRequest.parse(body)).catch((error) => {
      if (!(error instanceof product.Problem)) throw error;
      return { refusal: error };
    });
}

/** Whether the purchase has another payment that the index `one_live_payment` counts. */
export function hasLiveRival(payments, { id, purchaseId }) {
  return [...payments.rows.values()].some(
    (other) => other.id !== id && other.purchaseId === purchaseId && isLive(other),
  );
}

export const isLive = ({ state }) => ![...ENDED, 'refunding'].includes(state);
