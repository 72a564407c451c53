import { startCluster } from '../support/cluster.ts';
import { VIGIA } from '../support/processes.ts';
import { buildReleases } from '../upgrade/build.ts';
import { RELEASES } from '../upgrade/releases.ts';
import { must, round, seconds, target } from './measure.ts';
import { VARIED_NAME } from './seed.ts';

const COUNT = 1_000_000;

/** Three weeks of confirmed payments with their sales, each listed by a statement, as release 0.1.0 stored them. */
const OLD_PAYMENTS = `
  with made as (
    insert into payments (id, idempotency_key, content_hash, purchase_id, request_id, amount_cents, installments, customer_name,
      items, state, accepted_at, resolve_by, sent_at, confirmed_at, has_sale, attempts)
    select (lpad(to_hex(n), 8, '0') || '-0000-4000-8000-000000000000')::uuid, 'key-' || n, '', 'cart-' || n, 'VG' || lpad(n::text, 18, '0'), 129900, 1,
      ${VARIED_NAME}, '[]', 'confirmed', at, at + interval '30 minutes', at, at, true, 1
    from generate_series(1, $1::int) as n, lateral (select now() - interval '21 days' * (1 - n::float8 / $1::int) as at) as moment
    returning id, request_id),
  listed as (insert into statement_sales (payment_id, tid) select id, 'T' || substr(request_id, 3) from made)
  insert into sales (payment_id, id, tid, amount_cents, status, was_charged, kept, voids)
  select id, id::text, 'T' || substr(request_id, 3), 129900, 'charged', true, true, 0 from made`;

/** How long `vigia migrate` holds its locks on a full database of the oldest release, which needs every migration. */
export async function migration() {
  await buildReleases();
  const [{ name, program }] = RELEASES;
  const cluster = await startCluster({ types: [], program });
  try {
    await cluster.sql(OLD_PAYMENTS, COUNT);
    await cluster.sql('vacuum analyze');
    const took = await seconds(() => cluster.migrate(VIGIA));
    must((await cluster.count('payment_terms')) === COUNT, 'every payment can be searched for');
    must((await cluster.count("calls where verdict = 'found'")) === COUNT, 'every payment has its call');
    must((await cluster.count('statement_lines')) === COUNT, 'every listed sale is still listed');
    target(took < 60, `from ${name}, with ${COUNT} payments, under a minute: ${round(took)} s`);
  } finally {
    await cluster.stop();
  }
}
