/** Confirmed payments with their sales, made in Postgres. Number `n` has request id `VG` and `n` in 18 digits. */
export async function seedPayments(cluster, { count, since, spanSeconds }) {
  await cluster.sql(
    `with made as (
      insert into payments (id, idempotency_key, content_hash, purchase_id, request_id, amount_cents, installments, customer_name,
        items, state, accepted_at, resolve_by, sent_at, confirmed_at, has_sale, ambiguous_at, settled_by)
      select (lpad(to_hex(n), 8, '0') || '-0000-4000-8000-000000000000')::uuid, 'key-' || n, '', 'cart-' || n, 'VG' || lpad(n::text, 18, '0'), 129900, 1,
        'Cliente Exemplo ' || n, '[]', 'confirmed', at, at + interval '30 minutes', at, at, true,
        case when n % 500 = 0 then at end, case when n % 500 = 0 then 'inquiry' end
      from generate_series(1, $1::int) as n,
        lateral (select $2::timestamptz + (n - 1) * interval '1 second' * $3::float8 / $1::int as at) as moment
      returning id, request_id)
    insert into sales (payment_id, id, tid, amount_cents, status, was_charged, kept, voids)
    select id, id::text, 'T' || substr(request_id, 3), 129900, 'charged', true, true, 0 from made`,
    count,
    since,
    spanSeconds,
  );
  await cluster.sql('vacuum analyze');
}

/** Copies of one delivered order, each with its own code, customer, search words and history. */
export async function seedOrders(cluster, template, { count }) {
  const kept =
    'state, first_seen_at, paid, total_cents, order_created_at, request_id, sent_at, delivered_at, delivered_by';
  const copyOf = (column) => `replace(${column}::text, $1, (100000000 + n)::text)`;
  await cluster.sql(
    `with made as (
      insert into orders (code, facts, baseline, sent_body, ${kept})
      select (100000000 + n)::text, ${copyOf('facts')}::json, ${copyOf('baseline')}::json, ${copyOf('sent_body')}, ${kept}
      from orders, generate_series(1, $2::int) as n where code = $1
      returning seq, code),
    indexed as (
      insert into order_terms select made.seq, replace(terms::text, $1, made.code)::tsvector
      from made, order_terms join orders using (seq) where orders.code = $1)
    insert into history (entity, subject, at, from_state, to_state, cause)
    select entity, made.code, at, from_state, to_state, cause from made, history where subject = $1`,
    template,
    count,
  );
  await cluster.sql('vacuum analyze');
}

/** Processed webhooks, spread over the last 80 days. Their bodies are short, since no old one is read again. */
export async function seedInbox(cluster, count) {
  await cluster.sql(
    `insert into inbox (id, source, received_at, body, state)
    select (lpad(to_hex((1000 * extract(epoch from at))::bigint), 12, '0') || '7000' || substr(md5(random()::text), 1, 16))::uuid, 'webhook', at, repeat('x', 200)::bytea, 'done'
    from generate_series(1, $1::int) as n, lateral (select now() - interval '80 days' * (1 - n::float8 / $1::int) as at) as moment`,
    count,
  );
  await cluster.sql('vacuum analyze inbox');
}
