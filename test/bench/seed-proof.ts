import { addDays } from '../../src/platform/days.ts';
import { seedOrders } from './seed.ts';

export const ZONE = 'America/Sao_Paulo';
export const DAYS = 30;

const LARGE_TABLES = ['payments', 'sales', 'calls', 'refunds', 'statement_lines'];

/** Runs `fill` with no key, index or trigger on the large tables, and then puts all of them back. */
async function withBareTables({ sql }, fill) {
  const isLarge = (column) => `${column}::regclass::text = any($1)`;
  const keys = await sql(
    `select format('alter table %s drop constraint %I', conrelid::regclass, conname) as drop, contype = 'f' as "isForeign",
      format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) as add
    from pg_constraint where contype in ('p', 'u', 'f') and ${isLarge('conrelid')} order by contype`,
    LARGE_TABLES,
  );
  for (const { drop } of keys) await sql(drop);
  const indexes = await sql(
    `select format('drop index %s', indexrelid::regclass) as drop, pg_get_indexdef(indexrelid) as add from pg_index where ${isLarge('indrelid')}`,
    LARGE_TABLES,
  );
  for (const { drop } of indexes) await sql(drop);
  for (const table of LARGE_TABLES) await sql(`alter table ${table} disable trigger user`);
  await fill();
  for (const table of LARGE_TABLES) await sql(`alter table ${table} enable trigger user`);
  await Promise.all([...indexes, ...keys.filter(({ isForeign }) => !isForeign)].map(({ add }) => sql(add)));
  // Checking each row would add time, and change no plan.
  for (const { add } of keys.filter(({ isForeign }) => isForeign)) await sql(`${add} not valid`);
  await Promise.all(LARGE_TABLES.map((table) => sql(`vacuum analyze ${table}`)));
}

/**
 * `perDay` payments on each of the 30 days before today, and as many again today. Their ids are scattered, as real ones are.
 * One in 50 is refunded a day later, whole or in part. Every day but today has its statement. Of each 10,000 in the first 25
 * days, one is listed with another amount, one is not listed, and the refund of one is not listed.
 *
 * It fills only what the proof reads, so search and the counts by state do not know these payments.
 */
export async function seedProvenPayments(cluster, { perDay, today }) {
  const { sql } = cluster;
  const midnight = (day) => `(${day})::timestamp at time zone '${ZONE}'`;
  const [first, todayBegan] = [`date '${addDays(today, -DAYS)}'`, midnight(`date '${today}'`)];
  await sql(`
    create unlogged table seeds as
    select n, hash::uuid as id, 'VG' || upper(right(hash, 18)) as request_id, 'T' || n as tid, cents, at,
      at < ${todayBegan} as is_listed, n % 100 = 0 as is_voided,
      case when n % 100 = 0 then cents when n % 50 = 0 then cents / 3 end as refund_cents, least(at + interval '1 day', now()) as refund_at,
      case when n < 25 * ${perDay} then ('{refund,amount,charge}'::text[])[n % 10000 + 1] end as odd
    from generate_series(0, ${(DAYS + 1) * perDay - 1}) as n,
      lateral (select md5(n::text) as hash, 10000 + (hashint4(n) & 262143) as cents, ${midnight(`${first} + n / ${perDay}`)} as began offset 0) as own,
      lateral (select date_trunc('milliseconds', began + least(interval '1 day', now() - began) * ((n % ${perDay}) / ${perDay}::float8)) as at offset 0) as moment`);
  const fills = [
    `insert into payments (id, idempotency_key, content_hash, purchase_id, request_id, amount_cents, installments, customer_name, items,
      state, accepted_at, resolve_by, confirmed_at)
    select id, 'key-' || n, '', 'cart-' || n, request_id, cents, 1, 'Cliente Exemplo', '[]',
      case when is_voided then 'refunded' else 'confirmed' end, at, at + interval '30 minutes', at from seeds`,
    `insert into calls (subject, kind, part, state, id, system, sent_at, ended_at, outcome, verdict)
    select id, 'sale', 0, 'closed', request_id, 'cielo', at, at, 'sale', 'found' from seeds union all
    select id, 'void', 1, 'closed', id::text, 'cielo', refund_at, refund_at, 'done', 'found' from seeds where refund_cents > 0`,
    `insert into sales (payment_id, id, tid, amount_cents, status, was_charged, kept)
    select id, id, tid, cents, case when is_voided then 'voided' else 'charged' end, true, not is_voided from seeds`,
    `insert into refunds (payment_id, number, sale_id, amount_cents, cause, is_partial, found_at, refund_by, refunded_at, proof)
    select id, 1, id, refund_cents, 'shop', not is_voided, refund_at, refund_at, refund_at, 'query' from seeds where refund_cents > 0`,
    `insert into statement_lines (request_id, type, tid, day, cents, fee_cents)
    select request_id, 'charge', tid, null, cents - case when odd = 'amount' then 100 else 0 end, cents / 40
    from seeds where is_listed and odd is distinct from 'charge' union all
    select request_id, 'refund', tid, to_char(refund_at at time zone '${ZONE}', 'YYYY-MM-DD'), refund_cents, -refund_cents / 40
    from seeds where refund_cents > 0 and refund_at < ${todayBegan} and odd is distinct from 'refund'`,
    // The file of the day before the first is there too, since a sale just after midnight may be dated in it.
    `insert into statements (sha256, name, format, applied_at, covers, sales, matched, foreign_sales, divergences, totals)
    select day, day, 'cielo03', least(${midnight('day + 1')} + interval '6 hours', now()), array[day::text], ${perDay}, ${perDay}, 0, 0, '{}'
    from generate_series(-1, ${DAYS - 1}) as n, lateral (select ${first} + n as day) as covered`,
  ];
  await withBareTables(cluster, () => Promise.all(fills.map((fill) => sql(fill))));
  const [planted] = await sql(`
    select count(odd)::int as differences, (sum(cents) filter (where is_listed))::float8 as "chargedCents",
      (sum(refund_cents) filter (where refund_at < ${todayBegan}))::float8 as "refundedCents" from seeds`);
  await sql('drop table seeds');
  return planted;
}

/** Copies of a delivered order, paid over the last 30 days and each found in the ERP by a check. */
export async function seedProvenOrders(cluster, template, { count, today }) {
  await seedOrders(cluster, template, { count });
  await cluster.sql(
    `update orders set revision = revision + 1, paid_at = now() - interval '${DAYS} days' * (1 - seq / (1 + $1::float8))`,
    count,
  );
  await cluster.sql(`
    insert into proof_orders (code, checked_at, is_from_list, place, pied_cents, erp_cents)
    select code, now(), false, 'inErp', total_cents, total_cents from orders`);
  await cluster.sql(
    "insert into proof_checks (first_day, last_day, started_at, finished_at, unlisted) values ($1, $2, now(), now(), '{}')",
    addDays(today, -DAYS),
    today,
  );
  await cluster.sql('vacuum analyze orders, proof_orders');
}
